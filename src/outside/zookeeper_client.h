// The only use of Apache's ZooKeeper client, which a build may go without.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "outside/tree.h"

namespace lagwatch::outside {

inline constexpr std::size_t kMaxNodes = 1'000'000;  // Listed in one walk.
inline constexpr std::size_t kMaxNodeBytes = 4096;

// Whether this build has the client.
bool HaveZooKeeper();

// Connects at its first walk, and again whenever the session is lost. It writes nothing and sets no
// watch. A walk that fails can outlast its timeout, and the destructor can block.
Walker ZooKeeperWalker(const std::vector<std::string>& servers);

}  // namespace lagwatch::outside
