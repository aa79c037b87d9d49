// The request about streams groups, which Kafka has from 4.2.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kafka/protocol/groups.h"

namespace lagwatch::kafka {

struct StreamsGroupParts {
  struct KeyValue {
    void Layout(this auto& /*self*/, auto& wire) {
      wire.Unused(String{});
      wire.Unused(String{});
    }
  };
  struct InternalTopic {
    String name;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.name);
      wire.Unused(std::int32_t{0});  // Partitions.
      wire.Unused(std::int16_t{0});  // Replication factor.
      wire.Unused(std::vector<KeyValue>{});
    }
  };
  struct Subtopology {
    String id;
    std::vector<String> source_topics;
    std::vector<InternalTopic> changelog_topics;
    std::vector<InternalTopic> repartition_source_topics;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      wire.Field(self.source_topics);
      wire.Unused(std::vector<String>{});  // Repartition sink topics.
      wire.Field(self.changelog_topics);
      wire.Field(self.repartition_source_topics);
    }
  };
  struct Topology {
    std::vector<Subtopology> subtopologies;

    void Layout(this auto& self, auto& wire) {
      wire.Unused(std::int32_t{0});  // Epoch.
      wire.Field(self.subtopologies);
    }
  };

  // A task is one partition number of all the topics that a subtopology reads.
  struct Tasks {
    String subtopology;
    std::vector<std::int32_t> partitions;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.subtopology);
      wire.Field(self.partitions);
    }
  };
  struct Assignment {
    std::vector<Tasks> active;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.active);
      wire.Unused(std::vector<Tasks>{});  // Standby.
      wire.Unused(std::vector<Tasks>{});  // Warm-up.
    }
  };
  struct Endpoint {
    void Layout(this auto& /*self*/, auto& wire) {
      wire.Unused(String{});          // Host.
      wire.Unused(std::uint16_t{0});  // Port.
    }
  };
  struct TaskOffset {
    void Layout(this auto& /*self*/, auto& wire) {
      wire.Unused(String{});         // Subtopology.
      wire.Unused(std::int32_t{0});  // Partition.
      wire.Unused(std::int64_t{0});  // Offset.
    }
  };
  struct Member {
    String id;
    String instance_id;
    String client_id;
    String host;
    Assignment assignment;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.id);
      wire.Unused(std::int32_t{0});  // Member epoch.
      wire.Field(self.instance_id);
      wire.Unused(NullableString{});  // Rack.
      wire.Field(self.client_id);
      wire.Field(self.host);
      wire.Unused(std::int32_t{0});  // Topology epoch.
      wire.Unused(String{});         // Process id.
      wire.Unused(std::optional<Endpoint>{});
      wire.Unused(std::vector<KeyValue>{});    // Client tags.
      wire.Unused(std::vector<TaskOffset>{});  // How far its changelogs are read.
      wire.Unused(std::vector<TaskOffset>{});  // And where they end.
      wire.Field(self.assignment);
      wire.Unused(Assignment{});  // Target assignment.
      wire.Unused(false);         // Is classic.
    }
  };
  struct Group {
    Error error{};
    String id;
    String state;
    std::int32_t epoch = 0;
    std::optional<Topology> topology;
    std::vector<Member> members;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.error);
      wire.Unused(NullableString{});  // Error message.
      wire.Field(self.id);
      wire.Field(self.state);
      wire.Field(self.epoch);
      wire.Unused(std::int32_t{0});  // Assignment epoch.
      wire.Field(self.topology);
      wire.Field(self.members);
      wire.Unused(std::int32_t{0});  // Authorized operations.
    }
  };
};

// Any other kind of group is kGroupIdNotFound.
struct StreamsGroupDescribe : GroupDescribe<StreamsGroupParts> {
  // Version 1 adds only a picture of the topology.
  static constexpr Api kApi{89, "StreamsGroupDescribe", 0, 0, 0};
};

}  // namespace lagwatch::kafka
