#include "kafka/protocol/api.h"

#include "kafka/protocol/handshake.h"

namespace lagwatch::kafka {

std::string FrameRequest(const RequestHeader& header, std::string_view client_id,
                         std::string_view body) {
  std::string head;
  Writer writer(head, header.version, /*flexible=*/false);  // The client id is never compact.
  writer.Field(header.api->key);
  writer.Field(header.version);
  writer.Field(header.correlation_id);
  writer.Field(client_id);
  if (header.api->IsFlexible(header.version)) head.push_back(0);  // No tagged fields.

  std::string frame;
  Writer(frame, header.version, false).Field(static_cast<std::int32_t>(head.size() + body.size()));
  return frame.append(head).append(body);
}

std::optional<std::string_view> ResponseBody(const RequestHeader& request,
                                             std::string_view response) {
  Reader reader(response, request.version, /*flexible=*/false);
  std::int32_t correlation_id = 0;
  reader.Field(correlation_id);
  // The header of an ApiVersions response is never flexible, since it is read before any version is
  // agreed.
  if (request.api->IsFlexible(request.version) && request.api->key != ApiVersions::kApi.key)
    reader.SkipTaggedFields();
  if (!reader.Good() || correlation_id != request.correlation_id) return std::nullopt;
  return reader.Rest();
}

}  // namespace lagwatch::kafka
