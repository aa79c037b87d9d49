// A librdkafka handle. Only the kafka layer includes this.
#pragma once

#include <librdkafka/rdkafka.h>

#include <expected>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "kafka/complaints.h"
#include "kafka/login/credentials.h"
#include "kafka/login/kerberos.h"
#include "kafka/owned.h"
#include "model/units.h"

namespace lagwatch::kafka {

using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

// A consumer handle that can neither join a group, commit, nor create a topic. It renews its token
// or Kerberos ticket in the background.
class Client {
 public:
  // The user's own properties override `tuning`. `cluster` names the cluster in logs.
  static std::expected<std::unique_ptr<Client>, std::string> Open(const std::string& cluster,
                                                                  const Credentials& credentials,
                                                                  const Properties& tuning);
  ~Client() { closing_.request_stop(); }

  [[nodiscard]] rd_kafka_t* Handle() const { return handle_.get(); }

  // Why the connection to `address` last failed, or any connection if that is empty, with the fix
  // where it is known. Safe from any thread.
  [[nodiscard]] std::string Complaint(std::string_view address = {}) const {
    return complaints_.About(address);
  }

  [[nodiscard]] auto FailedBrokers() const { return complaints_.FailedBrokers(); }

  // Serves the library's callbacks; call it now and then.
  void Serve() const { rd_kafka_poll(Handle(), 0); }

 private:
  Client(std::string cluster, Credentials credentials)
      : cluster_(std::move(cluster)), credentials_(std::move(credentials)) {}

  void SetCallbacks(rd_kafka_conf_t* conf);
  void NoteLogin(const std::string& fault);

  // The library calls these on its own threads.
  static void OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static int OnCertificate(rd_kafka_t* handle, const char* address, int32_t broker, int* error,
                           int depth, const char* der, size_t size, char* reason,
                           size_t reason_size, void* client);
  static void OnTokenDue(rd_kafka_t* handle, const char* config, void* client);

  std::string cluster_;
  Credentials credentials_;
  Complaints complaints_;
  std::stop_source closing_;
  std::optional<KerberosTicket> ticket_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;  // Last: its threads use the rest.
};

}  // namespace lagwatch::kafka
