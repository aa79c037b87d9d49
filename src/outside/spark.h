#pragma once

#include <string>

#include "outside/source.h"

namespace lagwatch::outside {

// Where a Structured Streaming query would resume: the end of its newest finished batch. Blocks on
// the disk. The problem is kNotStarted until a batch has finished.
//
// Spark writes offsets/N before batch N and commits/N after it, each by renaming a hidden file.
Result<Position> ReadSparkCheckpoint(const std::string& directory);

}  // namespace lagwatch::outside
