// Follows the files of --config while lagwatch serves, and keeps the last good version of each.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/config_files.h"
#include "config/toml_file.h"

namespace lagwatch::config {

// Files are accepted or refused one by one, so a broken file does not hold back a change in
// another. The set of files that is in force has always passed the check as a whole. For one
// thread; the calls block on the disk.
class LiveFiles {
 public:
  // Must throw Error if the files, in this order, make no usable configuration. It may be called
  // with several trial sets. The last set that it accepts is the one in force.
  using Check = std::function<void(const std::vector<TomlFile>&)>;

  // A file whose present content is not in force, and why.
  struct Refusal {
    std::string path;
    std::string error;

    bool operator==(const Refusal&) const = default;
  };
  using Refusals = std::vector<Refusal>;

  LiveFiles(std::vector<std::string> paths, Check check);

  // Reads the files for the first time. A broken file in a folder is left out if it holds nothing
  // but group rules. Any other fault throws Error, since the file might hold what guards the
  // endpoint or the login.
  Refusals Start();

  enum class State : std::uint8_t {
    kSame,      // As at the last Start or ApplyChanges.
    kChanging,  // Not as at the previous Reread, so one may be half written.
    kChanged,   // Changed, and the same at two reads in a row: time for ApplyChanges.
  };
  // Reads the files again, and applies nothing.
  State Reread();

  // Puts in force as much as it can of what was last read. A file that is refused keeps its last
  // good version.
  Refusals ApplyChanges();

 private:
  using Files = std::map<FilePlace, TomlFile>;
  using Errors = std::map<FilePlace, std::string>;

  [[nodiscard]] Files ParseSeen(Errors& errors) const;
  void KeepWhatBrokenFilesReplace(const Errors& errors, Files& wanted) const;
  [[nodiscard]] bool IsInForce(const FilePlace& place, const TomlFile& file) const;
  // Gives the error if the check refuses them.
  std::optional<std::string> TryToAdopt(const Files& files);
  bool AdoptAllButOne(const Files& wanted, const std::string& fault, Errors& errors);
  void AdoptOneByOne(const Files& wanted, Errors& errors);

  const std::vector<std::string> paths_;
  const Check check_;
  FileTexts seen_;   // At the last read.
  FileTexts tried_;  // At the last attempt to apply them.
  Files in_force_;
};

}  // namespace lagwatch::config
