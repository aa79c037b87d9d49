#include "config/live_files.h"

#include <ranges>
#include <set>
#include <utility>

#include "config/error.h"

namespace lagwatch::config {
namespace {

LiveFiles::Refusals Listed(const std::map<FilePlace, std::string>& errors) {
  LiveFiles::Refusals refusals;
  for (const auto& [place, error] : errors) refusals.push_back({place.path, error});
  return refusals;
}

}  // namespace

LiveFiles::LiveFiles(std::vector<std::string> paths, Check check)
    : paths_(std::move(paths)), check_(std::move(check)) {}

LiveFiles::Refusals LiveFiles::Start() {
  seen_ = ReadConfigFiles(paths_);
  Files needed;
  for (const auto& [place, text] : seen_) {
    if (!text) throw Error(text.error());
    if (place.in_folder && HoldsOnlyRules(*text)) continue;
    needed[place] = ParseTomlFile(place.path, *text);
  }
  if (const auto fault = TryToAdopt(needed)) throw Error(*fault);
  tried_ = seen_;
  return needed.size() == seen_.size() ? Refusals{} : ApplyChanges();
}

LiveFiles::State LiveFiles::Reread() {
  const FileTexts before = std::move(seen_);
  seen_ = ReadConfigFiles(paths_, before);
  if (seen_ == tried_) return State::kSame;
  return seen_ == before ? State::kChanged : State::kChanging;
}

LiveFiles::Refusals LiveFiles::ApplyChanges() {
  tried_ = seen_;
  Errors errors;
  Files wanted = ParseSeen(errors);
  KeepWhatBrokenFilesReplace(errors, wanted);
  // Some changes are valid only together, so as many as possible are tried at once.
  const auto fault = TryToAdopt(wanted);
  if (!fault || AdoptAllButOne(wanted, *fault, errors)) return Listed(errors);
  const std::size_t before = errors.size();
  AdoptOneByOne(wanted, errors);
  // No change is to blame: a file that the settings name has gone bad.
  if (errors.size() == before) errors.emplace(FilePlace{}, *fault);
  return Listed(errors);
}

LiveFiles::Files LiveFiles::ParseSeen(Errors& errors) const {
  Files files;
  for (const auto& [place, text] : seen_) {
    const auto known = in_force_.find(place);
    try {
      if (!text) throw Error(text.error());
      const bool unchanged = known != in_force_.end() && known->second.text == *text;
      files[place] = unchanged ? known->second : ParseTomlFile(place.path, *text);
    } catch (const Error& error) {
      errors[place] = error.what();
    }
  }
  return files;
}

// A broken file keeps its own last good version. If it has none, it may be a renamed file, or stand
// for a folder that cannot be read. Then the files that have vanished from the same --config stay.
void LiveFiles::KeepWhatBrokenFilesReplace(const Errors& errors, Files& wanted) const {
  std::set<std::size_t> held;
  for (const FilePlace& place : std::views::keys(errors)) {
    if (!in_force_.contains(place)) held.insert(place.argument);
  }
  for (const auto& [place, file] : in_force_) {
    if (errors.contains(place) || held.contains(place.argument)) wanted.try_emplace(place, file);
  }
}

bool LiveFiles::IsInForce(const FilePlace& place, const TomlFile& file) const {
  const auto known = in_force_.find(place);
  return known != in_force_.end() && known->second.text == file.text;
}

std::optional<std::string> LiveFiles::TryToAdopt(const Files& files) {
  try {
    check_(std::ranges::to<std::vector>(std::views::values(files)));
  } catch (const Error& error) {
    return error.what();
  }
  in_force_ = files;
  return std::nullopt;
}

// Tries the wanted files without one change at a time, from the last. So of two files that clash,
// the later is refused.
bool LiveFiles::AdoptAllButOne(const Files& wanted, const std::string& fault, Errors& errors) {
  for (const auto& [place, file] : std::views::reverse(wanted)) {
    if (IsInForce(place, file)) continue;
    Files files = wanted;
    files.erase(place);
    KeepWhatBrokenFilesReplace({{place, fault}}, files);
    if (TryToAdopt(files)) continue;
    errors[place] = fault;
    return true;
  }
  return false;
}

void LiveFiles::AdoptOneByOne(const Files& wanted, Errors& errors) {
  for (const auto& [place, file] : wanted) {
    if (IsInForce(place, file)) continue;
    Files files = in_force_;
    files[place] = file;
    if (const auto fault = TryToAdopt(files)) errors[place] = *fault;
  }
  Files kept = wanted;
  KeepWhatBrokenFilesReplace(errors, kept);
  for (const FilePlace& place : std::ranges::to<std::vector>(std::views::keys(in_force_))) {
    if (kept.contains(place)) continue;
    Files files = in_force_;
    files.erase(place);
    if (const auto fault = TryToAdopt(files)) errors[place] = *fault;
  }
}

}  // namespace lagwatch::config
