#include "http/passwords.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <crypt.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <re2/re2.h>

#include <optional>
#include <utility>

namespace lagwatch::http {
namespace {

using Login = std::pair<std::string, std::string>;

Login SplitLogin(std::string_view text) { return absl::StrSplit(text, absl::MaxSplits(':', 1)); }

std::optional<Login> DecodeBasic(std::string_view authorization) {
  constexpr std::string_view kScheme = "Basic ";
  std::string text;
  if (!absl::StartsWithIgnoreCase(authorization, kScheme) ||
      !absl::Base64Unescape(authorization.substr(kScheme.size()), &text) ||
      text.contains('\0')) {  // crypt would stop reading there.
    return std::nullopt;
  }
  return SplitLogin(text);
}

bool MatchesBcrypt(const std::string& password, const std::string& hash) {
  const auto scratch = std::make_unique<crypt_data>();
  const char* result = crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof *scratch);
  return result != nullptr && CRYPTO_memcmp(result, hash.data(), hash.size()) == 0;
}

}  // namespace

std::expected<std::unique_ptr<Passwords>, std::string> Passwords::Parse(std::string_view path,
                                                                        std::string_view text) {
  // At cost 17, the most that htpasswd allows, one check already takes seconds.
  static const RE2 kBcrypt(R"(\$2[aby]\$(0[4-9]|1[0-7])\$[./A-Za-z0-9]{53})");
  auto passwords = std::make_unique<Passwords>();
  int number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    const std::string where = absl::StrCat(path, ":", ++number, ": ");
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    auto [name, hash] = SplitLogin(line);
    absl::StripAsciiWhitespace(&hash);
    if (name.empty() || !RE2::FullMatch(hash, kBcrypt)) {
      return std::unexpected(
          where + "not USER:BCRYPT-HASH with a cost from 4 to 17; make one with htpasswd -nB USER");
    }
    if (!passwords->users_.emplace(name, User{.hash = hash}).second) {
      return std::unexpected(where + "this user is on an earlier line too; remove one");
    }
  }
  if (passwords->users_.empty()) {
    return std::unexpected(absl::StrCat(path, ": no users; add one with htpasswd -B FILE USER"));
  }
  return passwords;
}

Passwords::Verdict Passwords::Check(std::string_view authorization) {
  const std::optional<Login> login = DecodeBasic(authorization);
  if (!login) return Verdict::kRefused;
  const auto& [name, password] = *login;
  // An unknown name costs as much as a wrong password, so timing does not tell which it was.
  const bool known = users_.contains(name);
  User& user = known ? users_.at(name) : users_.begin()->second;

  const std::string salted = absl::StrCat(user.hash, name, ":", password);
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(salted.data()), salted.size(), digest.data());
  if (Recognises(user, digest)) return Verdict::kAccepted;

  const int ahead = waiting_.fetch_add(1);
  const absl::Cleanup leave = [this] { --waiting_; };
  if (ahead >= kMaxWaiting) return Verdict::kBusy;
  const std::scoped_lock turn(bcrypt_mutex_);
  if (Recognises(user, digest)) return Verdict::kAccepted;
  ++slow_checks_;
  if (!MatchesBcrypt(password, user.hash) || !known) return Verdict::kRefused;
  const std::scoped_lock lock(accepted_mutex_);
  user.accepted = digest;
  return Verdict::kAccepted;
}

bool Passwords::Recognises(const User& user, const Digest& digest) {
  const std::scoped_lock lock(accepted_mutex_);
  return CRYPTO_memcmp(user.accepted.data(), digest.data(), digest.size()) == 0;
}

}  // namespace lagwatch::http
