/// @file
/// The check that mbarriers and other blocks' shared memory are used only while they exist.
#pragma once

#include <map>

#include "simulator/analysis/order.hpp"
#include "simulator/analysis/reporter.hpp"

namespace tilebook::sim {

/// The machine stops when it meets an mbarrier that is not there yet, or a block that is gone. This
/// reports the same mistakes where only the schedule has hidden them.
class Lifetimes : public Observer {
 public:
  /// Asks `order` what threads know, and tells `reporter` what is wrong.
  Lifetimes(Order& order, Reporter& reporter) : order_(order), reporter_(reporter) {}

  /// @cond
  void block_started(const Block& block) override { blocks_.start(block); }
  void block_exited(const Block& block) override;
  void accessed(const Warp& warp, const Access& access, const Place& place) override;
  void initialised(const Warp& warp, const Synchronisation& event) override;
  void arrived(const Warp& warp, const Synchronisation& event) override;
  void passed(const Warp& warp, const Synchronisation& event) override;
  void fenced(const Warp& warp, const Fence& fence, LaneMask lanes) override;
  void async_started(const AsyncOperation& operation, const Footprint& footprint) override;
  void landed(const AsyncOperation& operation, const Synchronisation& event) override;
  /// @endcond

 private:
  // For each agent and set of lanes, the last.
  template <class T>
  using Latest = std::map<std::pair<Agent, LaneMask>, T>;

  struct Signal {
    Touch arrival;
    uint64_t phase;
  };

  struct Life {
    Touch init;
    Touch fence{};             // The fence.mbarrier_init after it, if there has been one.
    Latest<Signal> signals{};  // From other blocks.
    uint64_t phases_seen = 0;  // By its own.
  };

  struct BlockState {
    explicit BlockState(const Block& /*block*/) {}

    std::unordered_map<uint32_t, Life> mbarriers;
    Latest<Touch> visits;  // Uses of this block's memory from outside it,
    Latest<Touch> writes;  // the plain stores among them,
    Latest<Touch> flags;   // and the atomic or volatile writes since it last polled its own.
  };

  [[nodiscard]] Touch touch(const Warp& warp, LaneMask lanes) const;
  void use_mbarrier(const Warp& warp, LaneMask lanes, uint32_t address);
  void note_visit(const Block& host, const Touch& touch);
  void check_visits_are_over(const Block& block);
  void check_writes_have_landed(const Block& block);

  Order& order_;
  Reporter& reporter_;
  PerBlock<BlockState> blocks_;
};

}  // namespace tilebook::sim
