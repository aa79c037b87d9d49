#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "http/tls.h"

struct bio_st;

namespace lagwatch::http {

// Buffered bytes to and from a blocking socket, plain or through TLS. It does not own the socket.
// For one thread. Calls have no time-out: they end when Connections shuts the socket down.
class Channel {
 public:
  // `tls` is null for plain HTTP.
  Channel(int socket, const TlsContext& tls);

  // Completes the TLS handshake, if there is one. False if the client is refused or gone.
  bool Open();
  // Fills `buffer` unless the client closes first. Returns the count, or at most 0 for nothing.
  int Read(std::span<char> buffer);
  // These two return false if the client is gone.
  bool Write(std::string_view bytes);
  bool Flush();
  // Ends the conversation so that the client gets the last answer even if it is still sending.
  void Finish();

 private:
  struct FreeChain {
    void operator()(bio_st* chain) const;
  };

  void Push(bio_st* layer);

  int socket_;
  std::unique_ptr<bio_st, FreeChain> chain_;
  bio_st* tls_layer_ = nullptr;
};

}  // namespace lagwatch::http
