// Plays days in the life of one cluster. `python -m days` has it write series.txt and truth.json
// into a folder. `days.diagnoses` and `days.scaling` have it print a line of JSON for each case to
// judge.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "clients.h"
#include "downtime.h"
#include "scaling.h"
#include "scorer.h"
#include "scrapes.h"
#include "trace.h"
#include "truth.h"
#include "watcher.h"
#include "world.h"

namespace lagwatch::days {
namespace {

constexpr auto kUsage =
    "usage: days_generator FOLDER SEED full|slice SCRAPE_SECONDS TRACED_GROUP|- FAMILY...\n"
    "       days_generator --diagnoses SEED TRACED_GROUP|-\n"
    "       days_generator --scaling SEED";

// Any eight seeds in a row give the same mix of clusters.
Plan PlanFor(std::uint64_t seed, bool slice) {
  Plan plan{.may_read = seed % 4 != 3, .moves = seed % 4 == 1};
  if (slice) {
    plan.length = 4h;
    plan.small = true;
    plan.between_incidents = 5min;
    plan.between_restarts = 40min;
    plan.between_outages = 100min;
    plan.longest_incident = 30min;
  } else if (seed % 8 == 0) {
    plan.length = 5 * kDay;  // A nightly job can run three times, and then be missed.
    plan.small = true;
  }
  return plan;
}

// Returns whether Kafka answers.
bool BeginTick(Time now, const Downtime& downtime, World& world, Watcher& watcher) {
  world.SetClock(now);
  const bool runs = !Within(downtime.lagwatch, now);
  const bool kafka_answers = !Within(downtime.kafka, now);
  world.watched = runs && kafka_answers;
  if (world.watched) world.time_watched += kTick;
  watcher.SetRunning(runs);
  return kafka_answers;
}

void Generate(const std::vector<std::string>& arguments) {
  if (arguments.size() < 6) throw std::invalid_argument(kUsage);
  const std::filesystem::path folder = arguments[0];
  const std::uint64_t seed = std::stoull(arguments[1]);
  const Time scrape_interval(std::stoi(arguments[3]));
  if (scrape_interval <= 0s || scrape_interval % kTick != 0s)
    throw std::invalid_argument("the scrape interval must be a multiple of 5 seconds");
  const std::string& traced = arguments[4];
  const Scrapes::Families families(arguments.begin() + 5, arguments.end());
  for (const std::string& family : families) {
    if (!Watcher::Serves(family))
      throw std::invalid_argument("the rules read " + family + ", which watcher.cc does not serve");
  }

  World world(PlanFor(seed, arguments[2] == "slice"), seed);
  const Downtime downtime(world);
  Clients clients(world);
  Watcher watcher(world);
  Scrapes scrapes(families);
  Trace trace(traced);
  for (Time now = 0s; now <= world.plan.length; now += kTick) {
    const bool kafka_answers = BeginTick(now, downtime, world, watcher);
    if (now % scrape_interval == 0s) scrapes.Add(watcher.Instance(), watcher.Page());
    if (!Within(downtime.clients, now)) clients.Act();
    if (watcher.Poll(kafka_answers) && traced != "-") trace.Note(now, world.kafka.report);
  }

  std::ofstream series(folder / "series.txt");
  std::ofstream truth(folder / "truth.json");
  scrapes.Write(series);
  WriteTruth(world.plan, clients, downtime, truth);
  if (!series.flush() || !truth.flush())
    throw std::runtime_error("cannot write into " + folder.string());
}

void JudgeDiagnoses(std::uint64_t seed, const std::string& traced) {
  Plan plan = PlanFor(seed, false);
  plan.for_diagnosis = true;
  plan.length = 12h;
  plan.small = false;
  plan.between_incidents = 1h;
  plan.longest_incident = 40min;
  World world(plan, seed);
  const Downtime downtime(world);
  Clients clients(world);
  Watcher watcher(world);
  Scorer scorer;
  Trace trace(traced);
  for (Time now = 0s; now <= plan.length; now += kTick) {
    const bool kafka_answers = BeginTick(now, downtime, world, watcher);
    if (!Within(downtime.clients, now)) clients.Act();
    if (!watcher.Poll(kafka_answers)) continue;
    scorer.Note(now, clients, world.kafka.report);
    if (traced != "-") trace.Note(now, world.kafka.report);
  }
  scorer.Write(std::cout);
}

void Run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3 && arguments[0] == "--diagnoses") {
    JudgeDiagnoses(std::stoull(arguments[1]), arguments[2]);
  } else if (arguments.size() == 2 && arguments[0] == "--scaling") {
    PlayScaling(std::stoull(arguments[1]), std::cout);
  } else {
    Generate(arguments);
  }
}

}  // namespace
}  // namespace lagwatch::days

int main(int argc, char** argv) {
  try {
    lagwatch::days::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
