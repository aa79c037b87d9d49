// The requests about groups. Responses need not be in the order of the request.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kafka/protocol/api.h"

namespace lagwatch::kafka {

// The groups that one broker coordinates.
struct ListGroups {
  static constexpr Api kApi{16, "ListGroups", 0, 5, 3};

  struct Response {
    struct Group {
      String id;
      String protocol_type;
      String state;  // Empty before version 4.
      String type;   // Empty before version 5.

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        wire.Field(self.protocol_type);
        if (wire.Version() >= 4) wire.Field(self.state);
        if (wire.Version() >= 5) wire.Field(self.type);
      }
    };

    std::int32_t throttle_time_ms = 0;
    Error error{};
    std::vector<Group> groups;

    void Layout(this auto& self, auto& wire) {
      if (wire.Version() >= 1) wire.Field(self.throttle_time_ms);
      wire.Field(self.error);
      wire.Field(self.groups);
    }
  };

  void Layout(this auto& /*self*/, auto& wire) {
    if (wire.Version() >= 4) wire.Unused(std::vector<String>{});  // States filter.
    if (wire.Version() >= 5) wire.Unused(std::vector<String>{});  // Types filter.
  }
};

// For classic groups. Any other is Dead, or from version 6 kGroupIdNotFound.
struct DescribeGroups {
  static constexpr Api kApi{15, "DescribeGroups", 0, 6, 5};

  struct Response {
    struct Member {
      String id;
      String instance_id;
      String client_id;
      String host;
      Bytes assignment;  // For the protocol type "consumer", a ConsumerAssignment or nothing.

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.id);
        if (wire.Version() >= 4) wire.Field(self.instance_id);
        wire.Field(self.client_id);
        wire.Field(self.host);
        wire.Unused(Bytes{});  // Subscription.
        wire.Field(self.assignment);
      }
    };
    struct Group {
      Error error{};
      String id;
      String state;
      String protocol_type;
      std::vector<Member> members;

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.error);
        if (wire.Version() >= 6) wire.Unused(NullableString{});  // Error message.
        wire.Field(self.id);
        wire.Field(self.state);
        wire.Field(self.protocol_type);
        wire.Unused(String{});  // Assignor.
        wire.Field(self.members);
        if (wire.Version() >= 3) wire.Unused(std::int32_t{0});  // Authorized operations.
      }
    };

    std::int32_t throttle_time_ms = 0;
    std::vector<Group> groups;

    void Layout(this auto& self, auto& wire) {
      if (wire.Version() >= 1) wire.Field(self.throttle_time_ms);
      wire.Field(self.groups);
    }
  };

  std::vector<String> groups;

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.groups);
    if (wire.Version() >= 3) wire.Unused(false);  // Include authorized operations.
  }
};

// A classic consumer's assignment. Its group's leader writes it, not the broker, so the bytes can
// be anything. Every version begins like this, and none is flexible.
struct ConsumerAssignment {
  using Topic = TopicOf<std::int32_t>;

  std::vector<Topic> topics;

  void Layout(this auto& self, auto& wire) {
    wire.Unused(std::int16_t{0});  // Version.
    wire.Field(self.topics);
  }
};

// How consumer-protocol and share groups are both described.
template <typename Member>
struct GroupWithEpoch {
  Error error{};
  String id;
  String state;
  std::int32_t epoch = 0;
  std::vector<Member> members;

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.error);
    wire.Unused(NullableString{});  // Error message.
    wire.Field(self.id);
    wire.Field(self.state);
    wire.Field(self.epoch);
    wire.Unused(std::int32_t{0});  // Assignment epoch.
    wire.Unused(String{});         // Assignor.
    wire.Field(self.members);
    wire.Unused(std::int32_t{0});  // Authorized operations.
  }
};

// The request and response that consumer, share and streams groups are all described with. `Parts`
// has the `Group` of one kind, and the types that it is made of.
template <typename Parts>
struct GroupDescribe {
  struct Response : Parts {
    std::int32_t throttle_time_ms = 0;
    std::vector<typename Parts::Group> groups;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.throttle_time_ms);
      wire.Field(self.groups);
    }
  };

  std::vector<String> groups;

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.groups);
    wire.Unused(false);  // Include authorized operations.
  }
};

struct ConsumerGroupParts {
  struct Topic {
    String name;
    std::vector<std::int32_t> partitions;

    void Layout(this auto& self, auto& wire) {
      wire.Unused(Uuid{});
      wire.Field(self.name);
      wire.Field(self.partitions);
    }
  };
  struct Assignment {
    std::vector<Topic> topics;

    void Layout(this auto& self, auto& wire) { wire.Field(self.topics); }
  };
  struct Member {
    String id;
    String instance_id;
    String client_id;
    String host;
    Assignment assignment;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      wire.Field(self.instance_id);
      wire.Unused(NullableString{});  // Rack.
      wire.Unused(std::int32_t{0});   // Member epoch.
      wire.Field(self.client_id);
      wire.Field(self.host);
      wire.Unused(std::vector<String>{});  // Subscribed topics.
      wire.Unused(NullableString{});       // Subscribed regular expression.
      wire.Field(self.assignment);
      wire.Unused(Assignment{});                              // Target assignment.
      if (wire.Version() >= 1) wire.Unused(std::int8_t{-1});  // Member type.
    }
  };
  using Group = GroupWithEpoch<Member>;
};

// For groups of the consumer protocol. Any other is kGroupIdNotFound.
struct ConsumerGroupDescribe : GroupDescribe<ConsumerGroupParts> {
  static constexpr Api kApi{69, "ConsumerGroupDescribe", 0, 1, 0};
};

// All the commits of each group. One that does not exist has none, and no error.
struct OffsetFetch {
  // Version 2 is the first that can ask for all topics, and 9 the last that names them.
  static constexpr Api kApi{9, "OffsetFetch", 2, 9, 6};
  // Before this a request holds one group, and the response does not name it.
  static constexpr std::int16_t kFirstWithManyGroups = 8;

  struct Response {
    struct Partition {
      std::int64_t offset = -1;
      std::int32_t index = 0;
      Error error{};

      void Layout(this auto& self, auto& wire) {
        wire.Field(self.index);
        wire.Field(self.offset);
        if (wire.Version() >= 5) wire.Unused(std::int32_t{-1});  // Leader epoch.
        wire.Unused(String{});                                   // Metadata.
        wire.Field(self.error);
      }
    };
    using Topic = TopicOf<Partition>;
    struct Group {
      String id;
      std::vector<Topic> topics;
      Error error{};

      void Layout(this auto& self, auto& wire) {
        if (wire.Version() >= kFirstWithManyGroups) wire.Field(self.id);
        wire.Field(self.topics);
        wire.Field(self.error);
      }
    };

    std::int32_t throttle_time_ms = 0;
    std::vector<Group> groups;

    void Layout(this auto& self, auto& wire) {
      if (wire.Version() >= 3) wire.Field(self.throttle_time_ms);
      if (wire.Version() >= kFirstWithManyGroups) {
        wire.Field(self.groups);
      } else {
        wire.OnlyElement(self.groups).Layout(wire);
      }
    }
  };

  struct Group {
    String id;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      if (wire.Version() >= 9) wire.Unused(NullableString{});  // Member id.
      if (wire.Version() >= 9) wire.Unused(std::int32_t{-1});  // Member epoch.
      wire.Unused(std::optional<std::vector<String>>{});       // Topics: all.
    }
  };

  std::vector<Group> groups;

  void Layout(this auto& self, auto& wire) {
    if (wire.Version() >= kFirstWithManyGroups) {
      wire.Field(self.groups);
    } else {
      wire.OnlyElement(self.groups).Layout(wire);
    }
    // Require stable. With it, an open transaction would hide the commits before it.
    if (wire.Version() >= 7) wire.Unused(false);
  }
};

}  // namespace lagwatch::kafka
