package rig;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/**
 * Runs Kafka's own clients for the Python rig. Reads one JSON request a line and answers each, in
 * any order, with {"id", "result"} or {"id", "error"}. Ends when its input does.
 */
public final class Driver {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<Integer, Actor> ACTORS = new ConcurrentHashMap<>();

  public static void main(String[] args) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Request request = new Request(JSON.readTree(line));
      new Thread(() -> answers.println(JSON.valueToTree(answer(request)).toString())).start();
    }
    Runtime.getRuntime().halt(0);
  }

  private static Map<String, Object> answer(Request request) {
    Map<String, Object> answer = new HashMap<>(Map.of("id", request.integer("id")));
    try {
      answer.put("result", JSON.valueToTree(run(request)));
    } catch (Throwable failure) {
      failure.printStackTrace();
      Throwable cause = failure instanceof ExecutionException ? failure.getCause() : failure;
      answer.put("error", cause.toString());
    }
    return answer;
  }

  private static Object run(Request request) throws Exception {
    String op = request.text("op");
    return switch (op) {
      case "produce" -> Producing.once(request);
      case "read" -> Reading.records(request);
      case "tool" -> Tools.run(request.text("name"), request.texts("args"));
      case "start" -> {
        ACTORS.put(request.integer("id"), start(request));
        yield request.integer("id");
      }
      case "tell" -> ACTORS.get(request.integer("actor")).handle(request.text("command"), request);
      case "close" -> {
        ACTORS.remove(request.integer("actor")).close(request);
        yield null;
      }
      default -> Administration.run(op, request);
    };
  }

  private static Actor start(Request request) throws Exception {
    return switch (request.text("kind")) {
      case "consumer" -> new GroupConsumer(request);
      case "share_consumer" -> new ShareGroupConsumer(request);
      case "streams" -> new StreamsApp(request);
      case "connect" -> new ConnectWorker(request);
      case "traffic" -> new Traffic(request);
      case "crowd" -> new Crowd(request);
      case "ledger" -> new Ledger(request);
      case "transactions" -> new Transactions(request);
      default -> throw new IllegalArgumentException("no such client: " + request.text("kind"));
    };
  }
}
