package rig;

import java.io.IOException;
import org.apache.kafka.common.Uuid;

/** One of a Crowd's members that joins by heartbeats. It takes and gives up whatever it is told to. */
abstract class CrowdMember {
  final String id = Uuid.randomUuid().toString();
  int epoch;

  /** The first one joins. */
  abstract void heartbeat(Wire wire) throws IOException;

  abstract int partitionsOwned();
}
