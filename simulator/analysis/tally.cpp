#include "simulator/analysis/tally.hpp"

#include "simulator/analysis/memory_cost.hpp"

namespace tilebook::sim {
namespace {

struct CountedMemory {
  const char* name;
  TrafficByKind Tally::* traffic;
  const char* transactions = nullptr;
  bool has_banks = false;
};

constexpr CountedMemory kMemories[] = {{"global", &Tally::global, "sectors"},
                                       {"shared", &Tally::shared, "wavefronts", true},
                                       {"distributed", &Tally::distributed},
                                       {"local", &Tally::local}};

constexpr std::array<const char*, 3> kKinds = {"load", "store", "atomic"};

constexpr std::pair<const char*, uint64_t Tally::*> kOthers[] = {
    {"warp_instructions", &Tally::warp_instructions},
    {"scalar_flops", &Tally::scalar_flops},
    {"tensor_flops", &Tally::tensor_flops},
    {"cp_async_bytes", &Tally::cp_async_bytes},
    {"tma_load_bytes", &Tally::tma_load_bytes},
    {"tma_store_bytes", &Tally::tma_store_bytes},
    {"tma_peer_bytes", &Tally::tma_peer_bytes},
    {"wgmma_shared_bytes", &Tally::wgmma_shared_bytes},
    {"tcgen05_shared_bytes", &Tally::tcgen05_shared_bytes},
    {"tmem_load_bytes", &Tally::tmem_load_bytes},
    {"tmem_store_bytes", &Tally::tmem_store_bytes},
    {"block_barrier_waits", &Tally::block_barrier_waits},
    {"mbarrier_waits", &Tally::mbarrier_waits}};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const CountedMemory& memory : kMemories) {
    for (size_t kind = 0; kind < kKinds.size(); ++kind) {
      Traffic& sum = (this->*memory.traffic)[kind];
      const Traffic& part = (other.*memory.traffic)[kind];
      sum.requests += part.requests;
      sum.bytes += part.bytes;
      sum.transactions += part.transactions;
      sum.bank_conflicts += part.bank_conflicts;
    }
  }
  for (const auto& [name, counter] : kOthers) this->*counter += other.*counter;
  return *this;
}

uint64_t Tally::global_bytes_moved() const {
  uint64_t bytes = tma_load_bytes + tma_store_bytes;
  for (const Traffic& traffic : global) bytes += traffic.transactions * kSectorBytes;
  return bytes;
}

std::vector<std::pair<std::string, uint64_t>> Tally::named() const {
  std::vector<std::pair<std::string, uint64_t>> counters;
  for (const auto& [name, counter] : kOthers) counters.emplace_back(name, this->*counter);
  counters.emplace_back("global_bytes_moved", global_bytes_moved());
  for (const CountedMemory& memory : kMemories) {
    for (size_t kind = 0; kind < kKinds.size(); ++kind) {
      const Traffic& traffic = (this->*memory.traffic)[kind];
      const std::string stem = std::string(memory.name) + "_" + kKinds[kind] + "_";
      counters.emplace_back(stem + "requests", traffic.requests);
      counters.emplace_back(stem + "bytes", traffic.bytes);
      if (memory.transactions != nullptr)
        counters.emplace_back(stem + memory.transactions, traffic.transactions);
      if (memory.has_banks) counters.emplace_back(stem + "bank_conflicts", traffic.bank_conflicts);
    }
  }
  return counters;
}

}  // namespace tilebook::sim
