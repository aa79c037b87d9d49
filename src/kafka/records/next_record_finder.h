#pragma once

#include "kafka/environment.h"
#include "kafka/records/reader_settings.h"

namespace lagwatch::kafka {

// A NextRecordFinder on librdkafka. It reads committed, as a consumer would.
Session::Opened<NextRecordFinder> OpenNextRecordFinder(const ReaderSettings& settings);

}  // namespace lagwatch::kafka
