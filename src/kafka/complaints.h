#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace lagwatch::kafka {

// Why connections fail. The client library logs many lines a second about a dead broker; they are
// kept here as the cause that the poller adds to its own report, with the fix where it is known,
// and without the timings that would make each one different. Safe from any thread.
class Complaints {
 public:
  // A line that the library logged under FAIL.
  void NoteFailure(std::string_view line);
  void Note(const std::string& address, const std::string& cause);
  // Why there is no fresh token or ticket; empty once there is.
  void NoteLogin(const std::string& fault);

  // The last cause for `address`, or for any connection if that is empty.
  [[nodiscard]] std::string About(std::string_view address) const;
  // By id, the advertised address of each broker to which a connection has failed.
  [[nodiscard]] std::map<std::int32_t, std::string> FailedBrokers() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> causes_;  // By address.
  std::map<std::int32_t, std::string> advertised_;
  std::string login_fault_;
};

}  // namespace lagwatch::kafka
