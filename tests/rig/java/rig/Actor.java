package rig;

/** A client that outlives the request that started it. */
interface Actor {
  /** Carries out one command; the result must convert to JSON. */
  default Object handle(String command, Request request) throws Exception {
    throw new IllegalArgumentException("no such command: " + command);
  }

  void close(Request request) throws Exception;
}
