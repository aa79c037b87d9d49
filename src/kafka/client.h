// A librdkafka handle. Only the kafka layer includes this.
#pragma once

#include <librdkafka/rdkafka.h>

#include <expected>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "kafka/credentials.h"
#include "model/units.h"

namespace lagwatch::kafka {

template <auto Destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* object) const {
    Destroy(object);
  }
};

template <typename T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;

using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

using Properties = std::map<std::string, std::string>;

// A consumer handle that can neither join a group, commit, nor create a topic.
class Client {
 public:
  // The user's own properties override `tuning`. `cluster` names the cluster in logs.
  static std::expected<std::unique_ptr<Client>, std::string> Open(const std::string& cluster,
                                                                  const Credentials& credentials,
                                                                  const Properties& tuning);

  [[nodiscard]] rd_kafka_t* Handle() const { return handle_.get(); }

  // The library's last complaint about the connection to `address`, or about any connection if
  // that is empty. Safe from any thread.
  [[nodiscard]] std::string Complaint(std::string_view address = {}) const;

  // Serves the library's callbacks; call it now and then.
  void Serve() const { rd_kafka_poll(Handle(), 0); }

 private:
  Client(std::string cluster, Credentials credentials)
      : cluster_(std::move(cluster)), credentials_(std::move(credentials)) {}

  static void OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text);

  std::string cluster_;
  Credentials credentials_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> complaints_;  // By address.
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;                  // Last: its threads use the rest.
};

}  // namespace lagwatch::kafka
