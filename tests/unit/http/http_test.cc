// TLS, and the endpoint as the program wires it, are tested in tests/integration.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <latch>
#include <list>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "../no_threads.h"
#include "http/fair_semaphore.h"
#include "http/passwords.h"
#include "http/protection.h"
#include "http/route.h"
#include "http/server.h"

namespace lagwatch::http {
namespace {

using namespace std::chrono_literals;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Verdict = Passwords::Verdict;

TEST(AcceptsGzip, FollowsNamesAndWeights) {
  for (const char* header : {"gzip", "GZip", "br, gzip ; q=0.5", "*", "zstd,gzip,*;q=0"}) {
    EXPECT_TRUE(AcceptsGzip(header)) << header;
  }
  for (const char* header : {"", "identity", "gzip;q=0", "*, gzip;q=0.0", "*;q=0", "notgzip"}) {
    EXPECT_FALSE(AcceptsGzip(header)) << header;
  }
}

const std::string kAnn =
    "ann:$2y$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy";  // open sesame
const std::string kBob =
    "bob:$2b$04$ABCDEFGHIJKLMNOPQRSTUu/GTmZTmvGyFHQjEy040RfyeScdV0YN6";  // pä:ss
constexpr const char* kAnnLogin = "Basic YW5uOm9wZW4gc2VzYW1l";
constexpr const char* kBobLogin = "basic Ym9iOnDDpDpzcw==";
constexpr const char* kAnnWrong = "Basic YW5uOndyb25n";

TEST(Passwords, AcceptsOnlyAUsersOwnPassword) {
  const auto users = *Passwords::Parse("users", "# ops\r\n" + kAnn + "\r\n\r\n  " + kBob);
  EXPECT_EQ(users->Check(kAnnLogin), Verdict::kAccepted);
  EXPECT_EQ(users->Check(kBobLogin), Verdict::kAccepted);
  for (const char* header : {
           kAnnWrong,
           "Basic Ym9iOm9wZW4gc2VzYW1l",      // Bob with Ann's password.
           "Basic ZXZlOm9wZW4gc2VzYW1l",      // A stranger with it.
           "Basic YW5uOm9wZW4gc2VzYW1lAHg=",  // Ann's, then a NUL and more.
           "Bearer YW5uOm9wZW4gc2VzYW1l",
           "Basic !!!",
           "Basic ",
           "",
       }) {
    EXPECT_EQ(users->Check(header), Verdict::kRefused) << header;
  }
}

TEST(Passwords, RightPasswordPaysForBcryptOnce) {
  const auto users = *Passwords::Parse("users", kAnn);
  std::atomic<int> accepted = 0;
  {
    std::vector<std::jthread> scrapers(20);
    for (std::jthread& scraper : scrapers) {
      scraper = std::jthread([&] { accepted += users->Check(kAnnLogin) == Verdict::kAccepted; });
    }
  }
  EXPECT_EQ(accepted, 20);
  EXPECT_EQ(users->SlowChecks(), 1U);

  EXPECT_EQ(users->Check(kAnnWrong), Verdict::kRefused);
  EXPECT_EQ(users->Check(kAnnLogin), Verdict::kAccepted);
  EXPECT_EQ(users->SlowChecks(), 2U);
}

TEST(Passwords, BadFileIsRefusedByLineWithoutShowingIt) {
  for (const std::string& line : {std::string("eve:hunter2"), std::string("hunter2"), kAnn,
                                  kBob.substr(0, 40), std::string("eve:$apr1$hunter2$abcdef")}) {
    const auto users = Passwords::Parse("users", std::string(kAnn).append("\n").append(line));
    ASSERT_FALSE(users) << line;
    EXPECT_THAT(users.error(), StartsWith("users:2: "));
    EXPECT_THAT(users.error(), Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(Passwords::Parse("users", "# nobody\n").error(), HasSubstr("no users"));
}

TEST(Protection, TakesUpAChangedFileOnlyOnceItIsSettledAndSound) {
  const std::string path = ::testing::TempDir() + "lagwatch-users-" + std::to_string(getpid());
  const auto save = [&](const std::string& text) { std::ofstream(path) << text; };
  save(kAnn);
  Protection protection = *Protection::Read({.basic_auth_file = path});
  const auto admits_after = [&](int refreshes, const char* login) {
    for (int i = 0; i < refreshes; ++i) protection.Refresh();
    return protection.Users()->Check(login) == Verdict::kAccepted;
  };

  save(kBob);
  EXPECT_FALSE(admits_after(1, kBobLogin));
  EXPECT_TRUE(admits_after(1, kBobLogin));
  EXPECT_FALSE(admits_after(0, kAnnLogin));

  save(kAnn.substr(0, 30));
  EXPECT_TRUE(admits_after(3, kBobLogin));
  std::filesystem::remove(path);
  EXPECT_TRUE(admits_after(3, kBobLogin));
  EXPECT_FALSE(admits_after(0, kAnnLogin));
}

// A client that can say anything, as slowly as it likes.
class Client {
 public:
  explicit Client(const Server& server) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(server.Address().port),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Client(const Client&) = delete;
  ~Client() { close(socket_); }

  bool Send(std::string_view bytes) const {
    return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0;
  }

  std::string ReadSome() const {
    std::string block(65'536, 0);
    const ssize_t count = recv(socket_, block.data(), block.size(), 0);
    EXPECT_FALSE(count < 0 && errno == EAGAIN) << "the server neither spoke nor closed";
    block.resize(std::max<ssize_t>(count, 0));
    return block;
  }

  std::string ReadToEnd() const {
    std::string all;
    for (std::string block = ReadSome(); !block.empty(); block = ReadSome()) all += block;
    return all;
  }

 private:
  int socket_;
};

std::string Get(const std::string& target, const std::string& headers = "") {
  return "GET " + target + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n";
}

class Endpoint : public ::testing::Test {
 protected:
  static constexpr std::size_t kEndless = std::size_t{1} << 40;

  void Start(ConnectionLimits limits = {.request_time = 1h, .response_time = 1h}) {
    const auto echo = [](const Request& request) {
      std::string text = request.path;
      for (const auto& [key, value] : request.query) text.append(" ").append(key + "=" += value);
      return Response::Text(200, text);
    };
    const auto endless = [this](const Request&) {
      return Response{.size = kEndless, .write = [this](const Response::Sink& sink) {
                        const std::string block(65'536, 'x');
                        while (sink(block)) {
                        }
                        ++abandoned_;
                        return false;
                      }};
    };
    const auto broken = [](const Request&) -> Response { throw std::runtime_error("private"); };
    server_.emplace(config::Address{.host = "127.0.0.1"},
                    std::vector<Route>{{.path = "/a.b", .answer = echo},
                                       {.path = "/tree/", .subtree = true, .answer = echo},
                                       {.path = "/endless", .answer = endless},
                                       {.path = "/broken", .answer = broken}},
                    Protection{}, limits);
    server_->Start();
  }

  std::string Ask(const std::string& request) {
    const Client client(*server_);
    client.Send(request);
    return client.ReadToEnd();
  }

  std::atomic<int> abandoned_ = 0;
  std::optional<Server> server_;
};

TEST_F(Endpoint, RoutesByPathOrSubtree) {
  Start();
  EXPECT_THAT(Ask(Get("/a.b?q=x%20y")), EndsWith("\r\n\r\n/a.b q=x y"));
  EXPECT_THAT(Ask(Get("/tree/a%2Fb")), EndsWith("\r\n\r\n/tree/a/b"));
  EXPECT_THAT(Ask(Get("/aXb")), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(Ask(Get("/a.b/c")), StartsWith("HTTP/1.1 404"));
}

TEST_F(Endpoint, AnswersPipelinedRequestsAndHeadHasNoBody) {
  Start();
  const std::string answers = Ask("HEAD /endless HTTP/1.1\r\n\r\n" + Get("/a.b"));
  EXPECT_THAT(answers, HasSubstr("Content-Length: " + std::to_string(kEndless)));
  EXPECT_THAT(answers, HasSubstr("\r\n\r\nHTTP/1.1 200"));
  EXPECT_THAT(answers, EndsWith("/a.b"));
}

TEST_F(Endpoint, BodyIsWholeAndUnchangedWhateverTheClientOffers) {
  Start();
  for (const char* headers :
       {"Range: bytes=1-2\r\n", "Accept-Encoding: zstd, br\r\n", "Expect: 100-continue\r\n"}) {
    const std::string answer = Ask(Get("/a.b", headers));
    EXPECT_THAT(answer, StartsWith("HTTP/1.1 200"));
    EXPECT_THAT(answer, EndsWith("\r\n\r\n/a.b"));
  }
}

TEST_F(Endpoint, RefusesAndClosesWithoutWaitingForTheRest) {
  Start();
  std::string many_headers;
  for (int i = 0; i < 10; ++i) many_headers += "X: " + std::string(4000, 'x') + "\r\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"POST /a.b HTTP/1.1\r\n\r\n", "405"},
      {"POST /a.b HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n", "413"},
      {"GET /a.b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", "413"},
      {"GET /a.b HTTP/1.1\r\nContent-Length: 5\r\n\r\n" + Get("/a.b"), "413"},
      {"GET /" + std::string(9000, 'x') + " HTTP/1.1\r\n\r\n", "414"},
      {"GET /a.b HTTP/1.1\r\n" + many_headers, "400"},
      {"nonsense\r\n" + Get("/a.b"), "400"},
  };
  for (const auto& [request, status] : cases) {
    const std::string answer = Ask(request);
    EXPECT_THAT(answer, StartsWith("HTTP/1.1 " + status)) << request.substr(0, 60);
    EXPECT_THAT(answer, Not(HasSubstr("HTTP/1.1 200")));
  }
  EXPECT_EQ(Ask(std::string(2 * Server::kMaxRequestBytes, 'x')), "");
}

TEST_F(Endpoint, FailedRouteTellsTheClientNothing) {
  Start();
  const std::string answer = Ask(Get("/broken"));
  EXPECT_THAT(answer, StartsWith("HTTP/1.1 500"));
  EXPECT_THAT(answer, Not(HasSubstr("private")));
}

TEST_F(Endpoint, TricklingBuysNoTime) {
  Start({.request_time = 100ms});
  const Client client(*server_);
  client.Send("GET /");
  // The size limit is minutes away at this rate.
  int sent = 0;
  for (; sent < 3000 && client.Send("x"); ++sent) std::this_thread::sleep_for(10ms);
  EXPECT_LT(sent, 3000);
}

TEST_F(Endpoint, ClientThatStopsReadingLosesItsAnswer) {
  Start({.request_time = 1h, .response_time = 1s});
  const Client client(*server_);
  client.Send(Get("/endless"));
  EXPECT_THAT(client.ReadSome(), StartsWith("HTTP/1.1 200"));
  for (int i = 0; i < 6000 && abandoned_ == 0; ++i) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(abandoned_, 1);
}

TEST_F(Endpoint, SilentCrowdDisplacesNeitherAProbeNorAScrape) {
  Start({.max_open = 8, .request_time = 1h, .response_time = 1h});
  const Client scraper(*server_);
  scraper.Send(Get("/endless"));
  scraper.ReadSome();
  std::list<Client> crowd;
  for (int i = 0; i < 40; ++i) crowd.emplace_back(*server_);

  EXPECT_THAT(Ask(Get("/a.b")), StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(crowd.front().ReadToEnd(), "");
  EXPECT_EQ(abandoned_, 0);
}

TEST_F(Endpoint, CrowdThatDoesNotReadMakesRoomForAProbe) {
  Start({.max_open = 8, .request_time = 1h, .response_time = 1h});
  const Client probe(*server_);
  std::list<Client> crowd;
  for (int i = 0; i < 20; ++i) {
    crowd.emplace_back(*server_).Send(Get("/endless"));
    crowd.back().ReadSome();
  }
  probe.Send(Get("/a.b"));
  EXPECT_THAT(probe.ReadToEnd(), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Ask(Get("/a.b")), StartsWith("HTTP/1.1 200"));
}

TEST(FairSemaphore, LetsEveryoneWorkAndOnlyAFewAtOnce) {
  FairSemaphore semaphore(2);
  semaphore.Acquire();  // One of the two is taken throughout.
  std::atomic<int> working = 0;
  std::atomic<int> alone = 0;
  {
    std::vector<std::jthread> crowd(20);
    for (std::jthread& thread : crowd) {
      thread = std::jthread([&] {
        semaphore.Acquire();
        alone += ++working == 1;
        std::this_thread::yield();
        --working;
        semaphore.Release();
      });
    }
  }
  EXPECT_EQ(alone, 20);
}

TEST(Connections, ClientThatHasHungUpMakesRoomBeforeAnyThatWaits) {
  std::latch answered(1);
  std::array<std::array<int, 2>, 3> ends{};  // The server's and the client's.
  Connections connections({.max_open = 2}, [&](int, const auto&) { answered.wait(); });
  for (auto& pair : ends) socketpair(AF_UNIX, SOCK_STREAM, 0, pair.data());
  connections.Adopt(ends[0][0]);
  connections.Adopt(ends[1][0]);
  close(ends[1][1]);
  connections.Adopt(ends[2][0]);

  EXPECT_EQ(send(ends[0][1], "x", 1, MSG_NOSIGNAL), 1);
  answered.count_down();
  close(ends[0][1]);
  close(ends[2][1]);
}

TEST_F(Endpoint, StopsWithClientsConnectedOrBeforeStarting) {
  Start();
  const Client client(*server_);
  client.Send(Get("/endless"));
  client.ReadSome();
  const config::Address address = server_->Address();
  server_.reset();
  EXPECT_EQ(abandoned_, 1);

  // The port is free at once, each time.
  EXPECT_NO_THROW(Server(address, {}, {}));
  EXPECT_NO_THROW(Server(address, {}, {}).Start());
}

TEST_F(Endpoint, PortIsNeverShared) {
  Start();
  for (const char* host : {"127.0.0.1", "localhost"}) {
    const config::Address taken{.host = host, .port = server_->Address().port};
    EXPECT_THAT([&] { Server(taken, {}, {}); },
                ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("the port is in use")));
  }
}

TEST_F(Endpoint, ClientWithoutAThreadIsRefusedAndTheNextIsServed) {
  Start();
  {
    const NoThreads no_threads;
    EXPECT_EQ(Ask(Get("/a.b")), "");
  }
  EXPECT_THAT(Ask(Get("/a.b")), StartsWith("HTTP/1.1 200"));
}

TEST_F(Endpoint, WorksOnDescriptorsThatSelectCannotHold) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  if (limit.rlim_max < rlim_t{2} * FD_SETSIZE) GTEST_SKIP() << "the hard limit is too low";
  limit.rlim_cur = limit.rlim_max;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
  std::vector<int> taken(FD_SETSIZE);
  std::ranges::generate(taken, [] { return dup(STDOUT_FILENO); });
  ASSERT_GE(taken.back(), FD_SETSIZE);
  Start();
  EXPECT_THAT(Ask(Get("/a.b")), StartsWith("HTTP/1.1 200"));
  std::ranges::for_each(taken, close);
}

}  // namespace
}  // namespace lagwatch::http
