#include "http/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/bio.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <new>

#include "log/log.h"

namespace lagwatch::http {

void Channel::FreeChain::operator()(BIO* chain) const { BIO_free_all(chain); }

Channel::Channel(int socket, const TlsContext& tls) : socket_(socket) {
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  // Otherwise the kernel holds megabytes, charged to this process, for each client that stops
  // reading.
  const int unsent_bytes = 128 * 1024;
  setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);

  Push(BIO_new_socket(socket, BIO_NOCLOSE));
  if (tls) {
    tls_layer_ = BIO_new_ssl(tls.get(), /*client=*/0);
    Push(tls_layer_);
  }
  Push(BIO_new(BIO_f_buffer()));
}

void Channel::Push(BIO* layer) {
  if (layer == nullptr) throw std::bad_alloc();
  chain_.reset(BIO_push(layer, chain_.release()));
}

bool Channel::Open() {
  if (tls_layer_ == nullptr || BIO_do_handshake(tls_layer_) == 1) return true;
  // A TCP probe connects and leaves, which gives no reason and deserves no line.
  if (const std::string reason = TakeTlsError(); !reason.empty()) {
    log::Warn("TLS handshake with an HTTP client failed", {{"reason", reason}});
  }
  return false;
}

int Channel::Read(std::span<char> buffer) {
  return BIO_read(chain_.get(), buffer.data(), static_cast<int>(buffer.size()));
}

bool Channel::Write(std::string_view bytes) {
  std::size_t written = 0;
  for (; !bytes.empty(); bytes.remove_prefix(written)) {
    if (BIO_write_ex(chain_.get(), bytes.data(), bytes.size(), &written) != 1) return false;
  }
  return true;
}

bool Channel::Flush() { return BIO_flush(chain_.get()) == 1; }

void Channel::Finish() {
  if (tls_layer_ != nullptr) BIO_ssl_shutdown(tls_layer_);
  shutdown(socket_, SHUT_WR);
  // Closing with bytes unread would reset the connection, and could destroy the answer in transit.
  std::array<char, 4096> unread{};
  ssize_t allowance = 1 << 20;
  while (allowance > 0) {
    const ssize_t count = recv(socket_, unread.data(), unread.size(), 0);
    if (count <= 0) return;
    allowance -= count;
  }
}

}  // namespace lagwatch::http
