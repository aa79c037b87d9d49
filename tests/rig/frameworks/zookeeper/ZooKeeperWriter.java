import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;

/**
 * Reads lines of {PATH: CHANGE}, applies each line in a session of its own, and answers "done".
 * A change is the node's text, null to delete it with all below, or false to forbid reading it.
 */
public final class ZooKeeperWriter {
  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      var connected = new CountDownLatch(1);
      var zooKeeper = new ZooKeeper(args[0], 60_000, event -> connected.countDown());
      connected.await();
      JsonNode changes = new ObjectMapper().readTree(line);
      for (String path : (Iterable<String>) changes::fieldNames) apply(zooKeeper, path, changes.get(path));
      zooKeeper.close();
      System.out.println("done");
    }
  }

  private static void apply(ZooKeeper zooKeeper, String path, JsonNode change) throws Exception {
    if (change.isNull()) {
      ZKUtil.deleteRecursive(zooKeeper, path, 1000);
    } else if (change.isBoolean()) {
      var allButRead = new ACL(ZooDefs.Perms.ALL & ~ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE);
      zooKeeper.setACL(path, Collections.singletonList(allButRead), -1);
    } else {
      write(zooKeeper, path, change.asText().getBytes(StandardCharsets.UTF_8));
    }
  }

  private static void write(ZooKeeper zooKeeper, String path, byte[] data) throws Exception {
    try {
      zooKeeper.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    } catch (KeeperException.NodeExistsException exists) {
      zooKeeper.setData(path, data, -1);
    } catch (KeeperException.NoNodeException orphan) {
      write(zooKeeper, path.substring(0, path.lastIndexOf('/')), null);
      write(zooKeeper, path, data);
    }
  }
}
