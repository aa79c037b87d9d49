// Damaged answers through the fuzzer's checks, seeded and quick, so that every test run has some.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <format>
#include <random>
#include <string>
#include <vector>

#include "apis.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace lagwatch::kafka {
namespace {

using namespace std::string_view_literals;

constexpr unsigned kMessages = 8;  // Of each version.
constexpr int kMutations = 60;     // Of each message.

// Walks a layout as a Reader does, and makes the values up.
class Inventor {
 public:
  Inventor(std::mt19937& random, std::int16_t version) : random_(random), version_(version) {}

  [[nodiscard]] std::int16_t Version() const { return version_; }

  template <typename T>
  void Field(T& value) {
    if constexpr (std::same_as<T, Error>) {
      value = random_() % 8 == 0 ? Error::kUnknownTopicOrPartition : Error::kNone;
    } else if constexpr (Scalar<T>) {
      value = static_cast<T>(static_cast<int>(random_() % 5) - 1);
    } else if constexpr (std::same_as<T, String> || std::same_as<T, NullableString>) {
      constexpr std::array kWords{""sv, "consumer"sv, "Stable"sv, "orders"sv, "\xFF\0"sv};
      value = kWords.at(random_() % kWords.size());
    } else if constexpr (std::same_as<T, Bytes>) {
      value.data = "\0\0\0\0\0\1\0\1t\0\0\0\2\0\0\0\1\0\0\0\0"sv;  // Two partitions of t.
    } else if constexpr (Array<T>) {
      for (auto left = random_() % 4; left > 0; --left) Field(value.emplace_back());
    } else if constexpr (requires { value.has_value(); }) {
      if (random_() % 4 != 0) Field(value.emplace());
    } else if constexpr (!std::same_as<T, Uuid>) {
      value.Layout(*this);
    }
  }
  void Unused(const auto& /*value*/) {}
  auto& OnlyElement(auto& array) { return array.emplace_back(); }

 private:
  std::mt19937& random_;
  std::int16_t version_;
};

std::string Mutated(std::string bytes, std::mt19937& random) {
  constexpr std::array kLengths{"\x7F\xFF\xFF\xFF"sv, "\xFF\xFF\xFF\xFF\x0F"sv, "\x80\0\0\0"sv,
                                "\0"sv};
  for (auto left = 1 + (random() % 3); left > 0 && !bytes.empty(); --left) {
    const std::size_t at = random() % bytes.size();
    const std::string_view length = kLengths.at(random() % kLengths.size());
    switch (random() % 4) {
      case 0:
        bytes.erase(at, 1);
        break;
      case 1:
        bytes.replace(at, length.size(), length);
        break;
      default:
        bytes[at] = static_cast<char>(random());
    }
  }
  return bytes;
}

// Aborts if a check fails. The copy has no spare room, so ASan sees a read of one byte too many.
void Fuzz(const Api& api, std::int16_t version, const std::string& body) {
  std::string input{static_cast<char>(api.key), static_cast<char>(version), 0, 0, 0, 0};
  if (api.IsFlexible(version) && api.key != ApiVersions::kApi.key) input.push_back(0);
  input += body;
  const std::vector<std::uint8_t> exact(input.begin(), input.end());
  LLVMFuzzerTestOneInput(exact.data(), exact.size());
}

// Calls `visit` with an empty response, its Api and version, and the bytes of a made-up one.
void ForEachAnswer(auto visit) {
  ForEachRequest([&]<typename Request>(const Request& /*request*/) {
    const Api& api = Request::kApi;
    for (std::int16_t version = api.oldest; version <= api.newest; ++version) {
      for (unsigned seed = 0; seed < kMessages; ++seed) {
        SCOPED_TRACE(std::format("{} v{}, seed {}", api.name, version, seed));
        std::mt19937 random(seed);
        typename Request::Response response;
        Inventor(random, version).Field(response);
        visit(decltype(response){}, api, version, Encode(api, version, response));
      }
    }
  });
}

TEST(MutationTest, AnswerThatIsCutAnywhereIsMalformed) {
  ForEachAnswer([]<typename Response>(const Response&, const Api& api, std::int16_t version,
                                      std::string_view body) {
    ASSERT_TRUE(Decode<Response>(api, version, body));
    for (std::size_t size = 0; size < body.size(); ++size) {
      ASSERT_EQ(Decode<Response>(api, version, body.substr(0, size)).error_or(Error::kNone),
                Error::kMalformedAnswer);
    }
  });
}

TEST(MutationTest, DamagedAnswerIsRefusedOrGivesSoundValues) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  int read = 0;
  int refused = 0;
  ForEachAnswer([&]<typename Response>(const Response&, const Api& api, std::int16_t version,
                                       const std::string& body) {
    Fuzz(api, version, body);
    for (int count = 0; count < kMutations; ++count) {
      const std::string damaged = Mutated(body, random);
      Fuzz(api, version, damaged);
      ++(Decode<Response>(api, version, damaged) ? read : refused);
    }
  });
  // Or the damage would be too light or too heavy to prove anything.
  EXPECT_GT(read, refused / 10);
  EXPECT_GT(refused, read / 10);
}

}  // namespace
}  // namespace lagwatch::kafka
