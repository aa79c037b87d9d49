// What will happen if things go on as they are. A forecast is unknown where the facts do not
// support one. For the calculator's thread.
#pragma once

#include "lag/commit_tracker.h"
#include "lag/rates.h"
#include "lag/topic_log.h"
#include "lag/topic_totals.h"
#include "lag/trend.h"
#include "model/report.h"

namespace lagwatch::lag {

// How long a group that is behind will take to reach the end of the topic.
Maybe<float> CatchUpSeconds(const TopicLag& lag, const TopicTotals& totals, const Rates& rates,
                            const Trend& trend, const TopicContext& context);

// How long until retention can delete the oldest unread record, if the group reads no further.
Maybe<float> RetentionHeadroom(const TopicLag& lag, const TopicTotals& totals, TopicLog& topic);

}  // namespace lagwatch::lag
