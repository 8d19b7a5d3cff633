#include "simulator/analysis/lifetimes.hpp"

#include "simulator/machine/cluster.hpp"

namespace tilebook::sim {

Touch Lifetimes::touch(const Warp& warp, LaneMask lanes) const {
  return order_.vantage(warp).touch(site_of(warp, warp.instruction()), lanes);
}

void Lifetimes::note_visit(const Block& host, const Touch& touch) {
  blocks_[host].visits[{Agent{touch.agent}, touch.lanes}] = touch;
}

void Lifetimes::accessed(const Warp& warp, const Access& access, const Place& place) {
  if (place.block == nullptr) return;
  const bool reads = access.kind == AccessKind::kRead;
  if (place.block == &warp.block) {
    if (reads && access.ordering.strong) blocks_[warp.block].flags.clear();
    return;
  }
  const Touch visit = touch(warp, place.lanes);
  note_visit(*place.block, visit);
  BlockState& host = blocks_[*place.block];
  Latest<Touch>& unseen = access.ordering.strong ? host.flags : host.writes;
  if (!reads) unseen[{Agent{visit.agent}, visit.lanes}] = visit;
  LaneMask unaware = place.lanes;
  for (size_t i = 0; i < place.block->warps.size() && unaware != 0; ++i) {
    const Touch start{.agent = first_agent_of(*place.block) + i, .time = 1};
    unaware = order_.vantage(warp).blind_to(start, Need::kDone, unaware);
  }
  if (unaware == 0) return;
  reporter_.add(FindingKind::kRace, visit.site, visit.site, [&] {
    Finding finding = warp.finding(
        FindingKind::kRace,
        fmt::format(
            "this uses the shared memory of the block of rank {}, which may not have started",
            place.block->rank),
        warp.instruction(), unaware);
    finding.fix = "begin the kernel with a cluster barrier";
    return finding;
  });
}

void Lifetimes::initialised(const Warp& warp, const Synchronisation& event) {
  blocks_[warp.block].mbarriers[shared_offset(event.id)] = {
      touch(warp, only(first_of(event.lanes)))};
}

void Lifetimes::fenced(const Warp& warp, const Fence& fence, LaneMask lanes) {
  if (fence.kind != Fence::Kind::kMbarrierInit && !fence.ordering.releases) return;
  if (fence.ordering.scope == Scope::kBlock) return;
  Vantage& vantage = order_.vantage(warp);
  for (auto& [offset, life] : blocks_[warp.block].mbarriers) {
    if (life.fence.time != 0) continue;
    const LaneMask aware = lanes & ~vantage.blind_to(life.init, Need::kVisible, lanes);
    if (aware != 0) life.fence = touch(warp, only(first_of(aware)));
  }
}

void Lifetimes::use_mbarrier(const Warp& warp, LaneMask lanes, uint32_t address) {
  const Block& owner = warp.block.cluster.blocks[address >> kRankShift];
  const Life& life = blocks_[owner].mbarriers.at(shared_offset(address));
  Vantage& vantage = order_.vantage(warp);
  if (life.fence.time != 0) lanes = vantage.blind_to(life.fence, Need::kDone, lanes);
  if (lanes != 0) lanes = vantage.blind_to(life.init, Need::kVisible, lanes);
  if (lanes == 0) return;
  // CUTLASS initialises one barrier of a pair after its last fence, so cards forgive that much.
  const bool is_after = vantage.blind_to(life.init, Need::kDone, lanes) == 0;
  const FindingKind kind = is_after ? FindingKind::kMbarrierFence : FindingKind::kRace;
  reporter_.add(kind, site_of(warp, warp.instruction()), life.init.site, [&] {
    const Block* remote = &owner != &warp.block ? &owner : nullptr;
    Finding finding =
        warp.finding(kind,
                     fmt::format("the mbarrier in {} may not be initialised yet",
                                 describe_place(nullptr, remote, shared_offset(address))),
                     warp.instruction(), lanes);
    finding.other = reporter_.party("its initialisation", life.init);
    finding.fix = remote != nullptr || life.fence.time != 0 || is_after
                      ? "follow mbarrier.init with fence.mbarrier_init and a cluster barrier"
                      : "follow mbarrier.init with __syncthreads()";
    return finding;
  });
}

void Lifetimes::arrived(const Warp& warp, const Synchronisation& event) {
  if (event.object != Synchronisation::Object::kMbarrier) return;
  use_mbarrier(warp, event.lanes, event.id);
  const Block& owner = warp.block.cluster.blocks[event.id >> kRankShift];
  if (&owner == &warp.block) return;
  const Touch arrival = touch(warp, event.lanes);
  note_visit(owner, arrival);
  Life& life = blocks_[owner].mbarriers.at(shared_offset(event.id));
  life.signals[{Agent{arrival.agent}, arrival.lanes}] = {arrival, event.phase};
}

void Lifetimes::passed(const Warp& warp, const Synchronisation& event) {
  if (event.object != Synchronisation::Object::kMbarrier) return;
  use_mbarrier(warp, event.lanes, event.id);
  uint64_t& seen = blocks_[warp.block].mbarriers.at(shared_offset(event.id)).phases_seen;
  seen = std::max(seen, event.phase + 1);  // The phase before the first wraps round to none.
}

void Lifetimes::async_started(const AsyncOperation& operation, const Footprint& footprint) {
  if (footprint.barrier != 0) use_mbarrier(*operation.issuer, operation.lanes, footprint.barrier);
}

void Lifetimes::landed(const AsyncOperation& operation, const Synchronisation& event) {
  if (operation.engine == AsyncOperation::Engine::kCpAsyncArrival) return;
  Touch visit = order_.signalled(operation, event.id, event.phase);
  // A thread's commits arrive in order, so waiting for the last is waiting for all.
  if (operation.engine == AsyncOperation::Engine::kTcgen05Commit) {
    visit.agent = queue_of(order_.vantage(*operation.issuer).agent(), Queue::kProducts);
    visit.time = operation.sequence;
    visit.lanes = operation.lanes;
  }
  note_visit(operation.issuer->block.cluster.blocks[event.id >> kRankShift], visit);
}

void Lifetimes::block_exited(const Block& block) {
  if (blocks_[block].visits.empty()) return;
  check_visits_are_over(block);
  check_writes_have_landed(block);
}

void Lifetimes::check_visits_are_over(const Block& block) {
  const Clock done = order_.legacy(block).unreleased().done;
  for (const auto& entry : blocks_[block].visits) {
    const Touch& visit = entry.second;
    if (covers(lanes_past(done, visit.agent, visit.time), visit)) continue;
    const FindingKind kind =
        is_warp(visit.agent) ? FindingKind::kExitedPeer : FindingKind::kInFlight;
    reporter_.add(kind, visit.site, visit.site, [&] {
      if (kind == FindingKind::kInFlight) {
        return reporter_.finding(
            kind, "a block exits without having waited for this to reach its shared memory", visit);
      }
      Finding finding = reporter_.finding(
          kind,
          fmt::format("the block of rank {} does not wait for this use of its shared memory, and "
                      "may have exited",
                      block.rank),
          visit);
      finding.other = Party{"the exit", {}, {block.index.along}};
      return finding;
    });
  }
}

// A thread goes on as soon as it has sent a write, and a relaxed barrier can overtake that. Its
// own later arrival at the same block cannot: CUTLASS's block-scaled GEMMs rely on it.
void Lifetimes::check_writes_have_landed(const Block& block) {
  std::vector<Touch> seen;
  std::vector<Touch> unseen;
  for (const auto& [by, write] : blocks_[block].writes) unseen.push_back(write);
  for (const auto& [by, write] : blocks_[block].flags) unseen.push_back(write);
  for (const auto& [offset, life] : blocks_[block].mbarriers) {
    for (const auto& [by, signal] : life.signals)
      (signal.phase < life.phases_seen ? seen : unseen).push_back(signal.arrival);
  }
  for (const Touch& write : unseen) {
    LaneMask landed = lanes_past(order_.legacy(block).visible, write.agent, write.time);
    for (const Touch& arrival : seen) {
      if (arrival.agent == write.agent && arrival.time >= write.time) landed |= arrival.lanes;
    }
    if (covers(landed, write)) continue;
    reporter_.add(FindingKind::kExitedPeer, write.site, write.site, [&] {
      Finding finding = reporter_.finding(
          FindingKind::kExitedPeer,
          fmt::format("this may still be on its way when the block of rank {} exits", block.rank),
          write);
      finding.other = Party{"the exit", {}, {block.index.along}};
      finding.fix =
          "end with a cluster barrier that is not .relaxed or, for an arrival, let that block wait "
          "for its phase";
      return finding;
    });
  }
}

}  // namespace tilebook::sim
