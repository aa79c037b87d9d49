// A librdkafka handle. Only kafka/records includes this.
#pragma once

#include <librdkafka/rdkafka.h>

#include <expected>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "kafka/connection_error.h"
#include "kafka/owned.h"
#include "kafka/records/reader_settings.h"

namespace lagwatch::kafka {

// In milliseconds, as librdkafka's properties and blocking calls take it.
int Millis(Duration duration);

// A consumer that can neither join a group, commit, nor create a topic. Its destructor waits for
// the library's threads, which a frozen broker or a slow name server can hold up.
class Handle {
 public:
  // The user's own properties override `tuning`. The error says why the library cannot start.
  static std::expected<std::unique_ptr<Handle>, std::string> Open(const ReaderSettings& settings,
                                                                  Properties tuning);

  [[nodiscard]] rd_kafka_t* Get() const { return handle_.get(); }

  // Serves the library's callbacks; call it now and then.
  void Serve() const { rd_kafka_poll(Get(), 0); }
  // Why a connection last failed, as of the last Serve. Safe from any thread.
  [[nodiscard]] std::optional<ConnectionError> LastError() const;

 private:
  explicit Handle(std::shared_ptr<LoginKeeper> login) : login_(std::move(login)) {}

  void SetCallbacks(rd_kafka_conf_t* conf);
  void Note(ConnectionError error);

  // The library calls these, mostly on its own threads.
  static void OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static void OnError(rd_kafka_t* handle, int code, const char* reason, void* self);
  static int OnCertificate(rd_kafka_t* handle, const char* address, int32_t broker, int* error,
                           int depth, const char* der, size_t size, char* reason,
                           size_t reason_size, void* self);
  static void OnTokenDue(rd_kafka_t* handle, const char* config, void* self);

  const std::shared_ptr<LoginKeeper> login_;
  mutable std::mutex mutex_;
  std::optional<ConnectionError> last_error_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;  // Last: its threads use the rest.
};

}  // namespace lagwatch::kafka
