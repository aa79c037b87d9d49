#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace lagwatch::http {

// The users of basic authentication. Safe from any thread.
//
// bcrypt is slow on purpose. So a password that has passed is recognised afterwards by a fast hash,
// and the others are checked one at a time: guessing can take one core, but no more, and cannot
// delay a client that has already logged in.
class Passwords {
 public:
  enum class Verdict : std::uint8_t { kAccepted, kRefused, kBusy };
  static constexpr int kMaxWaiting = 64;

  // `text` has a line USER:BCRYPT-HASH for each user. The error starts with `path` and the line,
  // and shows nothing of the text.
  static std::expected<std::unique_ptr<Passwords>, std::string> Parse(std::string_view path,
                                                                      std::string_view text);

  // Checks the value of an Authorization header. Blocks on bcrypt, and gives kBusy if kMaxWaiting
  // checks are already waiting for it.
  Verdict Check(std::string_view authorization);

  // How many times bcrypt has run.
  [[nodiscard]] std::uint64_t SlowChecks() const { return slow_checks_; }

 private:
  using Digest = std::array<unsigned char, 32>;
  struct User {
    std::string hash;
    Digest accepted{};  // Guarded by `accepted_mutex_`.
  };

  bool Recognises(const User& user, const Digest& digest);

  std::map<std::string, User, std::less<>> users_;
  std::mutex accepted_mutex_;
  std::mutex bcrypt_mutex_;
  std::atomic<int> waiting_ = 0;
  std::atomic<std::uint64_t> slow_checks_ = 0;
};

}  // namespace lagwatch::http
