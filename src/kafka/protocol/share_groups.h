// The requests about share groups, which Kafka has from 4.1.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kafka/protocol/groups.h"

namespace lagwatch::kafka {

struct ShareGroupParts {
  struct Member {
    String id;
    String client_id;
    String host;
    ConsumerGroupParts::Assignment assignment;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      wire.Unused(NullableString{});  // Rack.
      wire.Unused(std::int32_t{0});   // Member epoch.
      wire.Field(self.client_id);
      wire.Field(self.host);
      wire.Unused(std::vector<String>{});  // Subscribed topics.
      wire.Field(self.assignment);
    }
  };
  using Group = GroupWithEpoch<Member>;
};

// Any other kind of group is kGroupIdNotFound.
struct ShareGroupDescribe : GroupDescribe<ShareGroupParts> {
  static constexpr Api kApi{77, "ShareGroupDescribe", 1, 1, 0};
};

// All the partitions of each group. One that does not exist has none, and no error.
//
// The coordinator asks other brokers before it answers. Where the one that keeps a partition's
// state fails, the start offset is -1 and there is no error, as for a partition that is yet unread.
struct DescribeShareGroupOffsets {
  static constexpr Api kApi{90, "DescribeShareGroupOffsets", 0, 1, 0};

  struct Response {
    struct Partition {
      std::int64_t start_offset = -1;
      std::int64_t lag = -1;  // Always so before version 1.
      std::int32_t index = 0;
      Error error{};

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.index);
        wire.Field(self.start_offset);
        wire.Unused(std::int32_t{0});  // Leader epoch.
        if (wire.Version() >= 1) wire.Field(self.lag);
        wire.Field(self.error);
        wire.Unused(NullableString{});  // Error message.
      }
    };
    struct Topic {
      String name;
      Uuid id{};
      std::vector<Partition> partitions;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.name);
        wire.Field(self.id);
        wire.Field(self.partitions);
      }
    };
    struct Group {
      String id;
      std::vector<Topic> topics;
      Error error{};

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        wire.Field(self.topics);
        wire.Field(self.error);
        wire.Unused(NullableString{});  // Error message.
      }
    };

    std::int32_t throttle_time_ms = 0;
    std::vector<Group> groups;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.groups);
    }
  };

  struct Group {
    String id;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      wire.Unused(std::optional<std::vector<String>>{});  // Topics: all.
    }
  };

  std::vector<Group> groups;

  void Layout(this auto& self, auto& wire) { wire.Field(self.groups); }
};

}  // namespace lagwatch::kafka
