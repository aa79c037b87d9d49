package rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerExtensionsValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.plain.PlainAuthenticateCallback;

/** Lets a broker ask identity.py whether a token or a password is good. */
public final class RemoteValidator implements AuthenticateCallbackHandler {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Token(String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
      implements OAuthBearerToken {}

  @Override
  public void handle(Callback[] callbacks) throws IOException {
    for (Callback callback : callbacks) {
      if (callback instanceof PlainAuthenticateCallback plain) {
        plain.authenticated(judge(new String(plain.password())) != null);
      } else if (callback instanceof OAuthBearerValidatorCallback bearer) {
        Token token = judge(bearer.tokenValue());
        if (token == null) bearer.error("invalid_token", null, null);
        else bearer.token(token);
      } else if (callback instanceof OAuthBearerExtensionsValidatorCallback extensions) {
        // A user named tenant must say which cluster it wants, as on Confluent Cloud.
        if (extensions.token().principalName().equals("tenant")
            && !"lkc-1".equals(extensions.inputExtensions().map().get("logicalCluster"))) {
          extensions.error("logicalCluster", "missing");
        }
      }
    }
  }

  private static Token judge(String secret) throws IOException {
    var url = URI.create(System.getProperty("rig.judge")).toURL();
    var connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    connection.setDoOutput(true);
    connection.getOutputStream().write(secret.getBytes(StandardCharsets.UTF_8));
    if (connection.getResponseCode() != 200) return null;
    JsonNode verdict = JSON.readTree(connection.getInputStream());
    return new Token(secret, Set.of(), verdict.get(1).asLong(), verdict.get(0).asText(), null);
  }

  @Override
  public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> jaas) {}

  @Override
  public void close() {}
}
