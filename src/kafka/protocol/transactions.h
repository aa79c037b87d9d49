// The requests that tell who has a transaction open.
#pragma once

#include <cstdint>
#include <vector>

#include "kafka/protocol/api.h"

namespace lagwatch::kafka {

// The producers that have lately written to partitions that the broker leads. From Kafka 2.8.
struct DescribeProducers {
  static constexpr Api kApi{61, "DescribeProducers", 0, 0, 0};

  struct Response {
    struct Producer {
      std::int64_t id = -1;
      std::int64_t transaction_start = -1;  // The first offset of its open transaction.

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        wire.Unused(std::int32_t{0});  // Producer epoch.
        wire.Unused(std::int32_t{0});  // Last sequence.
        wire.Unused(std::int64_t{0});  // Last timestamp.
        wire.Unused(std::int32_t{0});  // Coordinator epoch.
        wire.Field(self.transaction_start);
      }
    };
    struct Partition {
      std::int32_t index = 0;
      Error error{};
      std::vector<Producer> producers;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.index);
        wire.Field(self.error);
        wire.Unused(NullableString{});  // Error message.
        wire.Field(self.producers);
      }
    };
    using Topic = TopicOf<Partition>;

    std::int32_t throttle_time_ms = 0;
    std::vector<Topic> topics;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.topics);
    }
  };

  struct Topic : TopicOf<std::int32_t> {};

  std::vector<Topic> topics;

  void Layout(this auto& self, auto& wire) { wire.Field(self.topics); }
};

// The transactional ids that one broker coordinates, without those that may not be described. From
// Kafka 3.0.
struct ListTransactions {
  static constexpr Api kApi{66, "ListTransactions", 0, 0, 0};

  struct Response {
    struct Transaction {
      String id;
      std::int64_t producer_id = -1;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        wire.Field(self.producer_id);
        wire.Unused(String{});  // State.
      }
    };

    std::int32_t throttle_time_ms = 0;
    Error error{};
    std::vector<Transaction> transactions;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.error);
      wire.Unused(std::vector<String>{});  // States that it does not know.
      wire.Field(self.transactions);
    }
  };

  std::vector<std::int64_t> producer_ids;  // None would list all.

  void Layout(this auto& self, auto& wire) {
    wire.Unused(std::vector<String>{});  // States filter.
    wire.Field(self.producer_ids);
  }
};

}  // namespace lagwatch::kafka
