package rig;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;

/** One connection that carries Kafka's own message classes, many at a time and with no retries. */
final class Wire implements AutoCloseable {
  private record Pending(RequestHeader header, Consumer<ApiMessage> handler) {}

  private final Socket socket;
  private final DataInputStream input;
  private final Queue<Pending> pending = new ArrayDeque<>();

  Wire(String host, int port) throws IOException {
    socket = new Socket(host, port);
    socket.setTcpNoDelay(true);
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** The handler runs in drain(). */
  <T extends ApiMessage> void send(ApiMessage request, int version, Class<T> answer, Consumer<T> handler)
      throws IOException {
    var header = new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "crowd", pending.size());
    ByteBuffer body = RequestUtils.serialize(header.data(), header.headerVersion(), request, (short) version);
    socket.getOutputStream().write(ByteBuffer.allocate(4 + body.remaining()).putInt(body.remaining()).put(body).array());
    pending.add(new Pending(header, message -> handler.accept(answer.cast(message))));
  }

  void drain() throws IOException {
    for (Pending next; (next = pending.poll()) != null; ) {
      ByteBuffer frame = ByteBuffer.wrap(input.readNBytes(input.readInt()));
      ApiKeys api = next.header().apiKey();
      short version = next.header().apiVersion();
      ResponseHeader.parse(frame, api.responseHeaderVersion(version));
      ApiMessage answer = api.messageType.newResponse();
      answer.read(new ByteBufferAccessor(frame), version);
      next.handler().accept(answer);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
