// The words and colours for the API's names.

// Worst first.
export const STATUSES = {
  data_loss: { label: "Data loss", tone: "bad" },
  missing: { label: "Missing", tone: "bad" },
  stopped: { label: "Stopped", tone: "bad" },
  stalled: { label: "Stalled", tone: "bad" },
  blocked: { label: "Blocked", tone: "bad" },
  rebalancing: { label: "Rebalancing", tone: "warn" },
  falling_behind: { label: "Falling behind", tone: "warn" },
  unknown: { label: "Unknown", tone: "quiet" },
  ok: { label: "OK", tone: "good" },
  inactive: { label: "Inactive", tone: "quiet" },
};

export const EVENT_KINDS = {
  status: { label: "Status", tone: "accent" },
  loss: { label: "Loss", tone: "bad" },
  skip: { label: "Skip", tone: "warn" },
  rewind: { label: "Rewind", tone: "warn" },
  vanished: { label: "Vanished", tone: "bad" },
  rebalance: { label: "Rebalance", tone: "quiet" },
};

export const FLAGS = {
  uncommitted: { tone: "quiet", meaning: "It has an owner, and no commit." },
  unowned: { tone: "warn", meaning: "No member owns it." },
  unknown: { tone: "quiet", meaning: "The last poll could not refresh it." },
  ahead_of_log: { tone: "warn", meaning: "The commit is past the end of the log." },
  behind_log: { tone: "bad", meaning: "Unread records were deleted." },
  stalled: { tone: "bad", meaning: "Backlog has waited past the grace period." },
  open_transaction: { tone: "warn", meaning: "The consumer waits for a producer's transaction." },
  trailing: { tone: "quiet", meaning: "The backlog may be only transaction markers." },
  unread: { tone: "warn", meaning: "It has neither an owner nor a commit." },
};

export const CAUSES = {
  no_members: { label: "No members", advice: "Find out why the consumers are not running, and start them." },
  stuck_partition: {
    label: "Stuck partition",
    advice: "Look in its owner's log for a record that it cannot handle. More members will not help.",
  },
  stuck_member: { label: "Stuck member", advice: "Take a thread dump of that member, then restart it." },
  stuck_group: {
    label: "Stuck group",
    advice: "Look at what all members depend on, such as a database. More members will not help.",
  },
  unread_partition: {
    label: "Unread partition",
    advice: "Restart or reconfigure the consumers, so that they find every partition.",
  },
  replay_loop: { label: "Replay loop", advice: "Look for a job that fails and restarts from its last checkpoint." },
  open_transaction: { label: "Open transaction", advice: "Restart the producer, or abort its transaction." },
  rebalancing: {
    label: "Rebalancing",
    advice: "Look for a member that keeps restarting, or that exceeds max.poll.interval.ms.",
  },
  slow_member: { label: "Slow member", advice: "Look at that member's host, or restart it." },
  hot_partition: { label: "Hot partition", advice: "Look at the producers' keys. More members will not help." },
  producer_surge: { label: "Producer surge", advice: "Add members, or wait if the surge will pass." },
  slow_group: { label: "Slow group", advice: "Look at what all members depend on, or add members." },
  undetermined: { label: "Cause undetermined" },
};

// In place of the cause, for a streams group in that state.
export const NOT_READY = { label: "Not ready", advice: "See that the topics of its topology exist." };

// A page that was left open may meet a newer lagwatch, with names that it does not know.
export function wordsFor(table, key) {
  return { label: key.replaceAll("_", " "), tone: "quiet", ...table[key] };
}
