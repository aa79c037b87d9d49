// The requests about brokers, topics and partitions.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kafka/protocol/api.h"

namespace lagwatch::kafka {

// The cluster's brokers, and the partitions and leaders of topics.
struct Metadata {
  // Before version 4, a question about a topic could create it.
  static constexpr Api kApi{3, "Metadata", 4, 13, 9};

  struct Response {
    struct Broker {
      std::int32_t id = 0;
      String host;
      std::int32_t port = 0;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        wire.Field(self.host);
        wire.Field(self.port);
        wire.Unused(NullableString{});  // Rack.
      }
    };
    struct Partition {
      std::int32_t index = 0;
      std::int32_t leader = -1;
      std::int32_t leader_epoch = -1;
      BrokerList replicas;
      BrokerList in_sync;

      void Layout(this auto& self, auto& wire) {
        wire.Unused(Error::kNone);  // The other fields tell the same.
        wire.Field(self.index);
        wire.Field(self.leader);
        if (wire.Version() >= 7) wire.Field(self.leader_epoch);
        wire.Field(self.replicas);
        wire.Field(self.in_sync);
        if (wire.Version() >= 5) wire.Unused(BrokerList{});  // Offline replicas.
      }
    };
    struct Topic {
      Error error{};
      String name;
      Uuid id{};
      std::vector<Partition> partitions;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.error);
        wire.Field(self.name);
        if (wire.Version() >= 10) wire.Field(self.id);
        wire.Unused(false);  // Is internal.
        wire.Field(self.partitions);
        if (wire.Version() >= 8) wire.Unused(std::int32_t{0});  // Authorized operations.
      }
    };

    std::int32_t throttle_time_ms = 0;
    std::vector<Broker> brokers;
    NullableString cluster_id;
    std::vector<Topic> topics;
    Error error{};

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.brokers);
      wire.Field(self.cluster_id);
      wire.Unused(std::int32_t{-1});  // Controller.
      wire.Field(self.topics);
      if (wire.Version() >= 8 && wire.Version() <= 10)
        wire.Unused(std::int32_t{0});  // Authorized operations.
      if (wire.Version() >= 13) wire.Field(self.error);
    }
  };

  struct Topic {
    String name;

    void Layout(this auto& self, auto& wire) {
      if (wire.Version() >= 10) wire.Unused(Uuid{});
      wire.Field(self.name);
    }
  };

  // Null for every topic. By default it asks for the brokers alone.
  std::optional<std::vector<Topic>> topics{std::in_place};

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.topics);
    wire.Unused(false);  // Allow auto topic creation.
    // Include the authorized operations: on the cluster, and on the topics.
    if (wire.Version() >= 8 && wire.Version() <= 10) wire.Unused(false);
    if (wire.Version() >= 8) wire.Unused(false);
  }
};

// The offset at a time, or at either end of the log. For partitions that the broker leads, each
// named once.
struct ListOffsets {
  static constexpr Api kApi{2, "ListOffsets", 2, 9, 6};
  // Special timestamps.
  static constexpr std::int64_t kLatest = -1;
  static constexpr std::int64_t kEarliest = -2;

  struct Response {
    struct Partition {
      std::int32_t index = 0;
      Error error{};
      std::int64_t timestamp = -1;
      std::int64_t offset = -1;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.index);
        wire.Field(self.error);
        wire.Field(self.timestamp);
        wire.Field(self.offset);
        if (wire.Version() >= 4) wire.Unused(std::int32_t{-1});  // Leader epoch.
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

  struct Partition {
    std::int32_t index = 0;
    std::int64_t timestamp = kLatest;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.index);
      if (wire.Version() >= 4) wire.Unused(std::int32_t{-1});  // Current leader epoch.
      wire.Field(self.timestamp);
    }
  };
  using Topic = TopicOf<Partition>;

  // Makes kLatest the last stable offset, in place of the high watermark.
  bool read_committed = false;
  std::vector<Topic> topics;

  void Layout(this auto& self, auto& wire) {
    wire.Unused(std::int32_t{-1});  // Replica id: a consumer's.
    wire.Field(self.read_committed);
    wire.Field(self.topics);
  }
};

// The named settings of topics.
struct DescribeConfigs {
  static constexpr Api kApi{32, "DescribeConfigs", 0, 4, 4};
  static constexpr std::int8_t kTopicResource = 2;

  struct Response {
    struct Synonym {
      void Layout(this auto& /*self*/, auto& wire) {
        wire.Unused(String{});          // Name.
        wire.Unused(NullableString{});  // Value.
        wire.Unused(std::int8_t{0});    // Source.
      }
    };
    struct Setting {
      String name;
      String value;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.name);
        wire.Field(self.value);
        wire.Unused(false);           // Read only.
        wire.Unused(std::int8_t{0});  // Source; in version 0, whether it is the default.
        wire.Unused(false);           // Is sensitive.
        if (wire.Version() >= 1) wire.Unused(std::vector<Synonym>{});
        if (wire.Version() >= 3) wire.Unused(std::int8_t{0});    // Type.
        if (wire.Version() >= 3) wire.Unused(NullableString{});  // Documentation.
      }
    };
    struct Topic {
      Error error{};
      String name;
      std::vector<Setting> settings;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.error);
        wire.Unused(NullableString{});  // Error message.
        wire.Unused(kTopicResource);
        wire.Field(self.name);
        wire.Field(self.settings);
      }
    };

    std::int32_t throttle_time_ms = 0;
    std::vector<Topic> topics;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.topics);
    }
  };

  struct Topic {
    String name;
    std::vector<String> settings;

    void Layout(this auto& self, auto& wire) {
      wire.Unused(kTopicResource);
      wire.Field(self.name);
      wire.Field(self.settings);
    }
  };

  std::vector<Topic> topics;

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.topics);
    if (wire.Version() >= 1) wire.Unused(false);  // Include synonyms.
    if (wire.Version() >= 3) wire.Unused(false);  // Include documentation.
  }
};

// The sizes of the broker's own replicas. It leaves out those that it lacks, and all of them if the
// request is not allowed.
struct DescribeLogDirs {
  static constexpr Api kApi{35, "DescribeLogDirs", 0, 4, 2};

  struct Response {
    struct Partition {
      std::int32_t index = 0;
      std::int64_t bytes = 0;
      bool is_future = false;  // A copy on its way to another disk.

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.index);
        wire.Field(self.bytes);
        wire.Unused(std::int64_t{0});  // Offset lag.
        wire.Field(self.is_future);
      }
    };
    using Topic = TopicOf<Partition>;
    struct Directory {
      std::vector<Topic> topics;

      void Layout(this auto& self, auto& wire) {
        wire.Unused(std::int16_t{0});  // Error. A directory that has one lists no topics.
        wire.Unused(String{});         // Path.
        wire.Field(self.topics);
        if (wire.Version() >= 4) wire.Unused(std::int64_t{-1});  // Total bytes.
        if (wire.Version() >= 4) wire.Unused(std::int64_t{-1});  // Usable bytes.
      }
    };

    std::int32_t throttle_time_ms = 0;
    Error error{};
    std::vector<Directory> directories;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      if (wire.Version() >= 3) wire.Field(self.error);
      wire.Field(self.directories);
    }
  };

  using Topic = TopicOf<std::int32_t>;

  std::vector<Topic> topics;

  void Layout(this auto& self, auto& wire) { wire.Field(self.topics); }
};

}  // namespace lagwatch::kafka
