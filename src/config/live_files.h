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

// Each file changes on its own, so one that is broken keeps no other's change out. What is in force
// has always passed the check as a whole. For use from one thread.
class LiveFiles {
 public:
  // Throws Error if the files, in this order, make no usable configuration. Its last call that
  // does not throw is with the files that are in force.
  using Check = std::function<void(const std::vector<TomlFile>&)>;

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
    kSame,      // As when they were last taken up.
    kChanging,  // Not as at the previous look, so one may be half written.
    kChanged,
  };
  // Reads the files again.
  State Reread();

  // Takes up as much as it can of what was last read. Each file that is refused stays as it was.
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
  FileTexts seen_;
  FileTexts tried_;
  Files in_force_;
};

}  // namespace lagwatch::config
