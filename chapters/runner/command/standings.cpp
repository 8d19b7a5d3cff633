#include "chapters/runner/command/standings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chapters/runner/command/terminal.hpp"

namespace tilebook::runner {
namespace {

using Results = std::vector<Result>;

// The results that agree on `key`, in order of first appearance.
template <class Key>
std::vector<Results> grouped_by(const Results& results, Key Result::* key) {
  std::vector<Results> groups;
  for (const Result& result : results) {
    const auto group = std::ranges::find_if(
        groups, [&](const Results& other) { return other[0].*key == result.*key; });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(result);
  }
  return groups;
}

std::string speedup(double other_us, double us) {
  if (other_us == 0) return "";
  return other_us < 100 * us ? fmt::format("{:.2f}x", other_us / us)
                             : fmt::format("{:.0f}x", other_us / us);
}

std::string baseline_name(const Result& result) {
  return result.timing.baseline.empty() ? "baseline" : result.timing.baseline;
}

std::string ladder_table(const Op& op, Results results) {
  std::ranges::sort(results, {}, &Result::stage);
  const std::vector<Rung> stages = op.stages();
  const auto time_of = [&](const std::string& stage) {
    const auto found = std::ranges::find(results, stage, &Result::stage);
    return found == results.end() ? 0 : found->timing.us;
  };
  const Cost cost = op.cost(results[0].shape);
  const std::string baseline = baseline_name(results[0]);
  std::vector<std::vector<std::string>> rows = {{"stage", "us", "TFLOP/s", "GB/s", "vs parent",
                                                 "vs naive", baseline + " us", "vs " + baseline}};
  for (const Result& result : results) {
    const auto stage = std::ranges::find(stages, result.stage, &Rung::name);
    const double us = result.timing.us;
    const double baseline_us = result.timing.baseline_us;
    rows.push_back(
        {result.stage, fmt::format("{:.1f}", us), fmt::format("{:.1f}", cost.flops / us / 1e6),
         fmt::format("{:.0f}", cost.bytes / us / 1e3),
         speedup(stage == stages.end() ? 0 : time_of(stage->parent), us),
         speedup(time_of(stages[0].name), us),
         baseline_us == 0 ? "" : fmt::format("{:.1f}", baseline_us), speedup(baseline_us, us)});
  }
  if (cost.flops == 0) {
    constexpr int kFlopsColumn = 2;
    for (auto& row : rows) row.erase(row.begin() + kFlopsColumn);
  }
  std::string notes;
  for (const Result& result : results) {
    if (!result.tuning.empty()) notes += fmt::format("{} ran as {}\n", result.stage, result.tuning);
  }
  return fmt::format("\n{} {}\n{}", op.name, label(results[0].shape, op.dimensions),
                     indented(table(rows, "<>>>>>>>") + notes, 2));
}

std::string summary_table(const Op& op, Results results) {
  const std::string last = std::ranges::max(results, {}, &Result::stage).stage;
  std::erase_if(results, [&](const Result& result) {
    return result.stage != last || result.timing.baseline.empty();
  });
  if (results.size() < 2) return "";
  const std::string baseline = baseline_name(results[0]);
  std::vector<std::vector<std::string>> rows = {
      {"shape", "us", baseline + " us", "vs " + baseline}};
  double logarithms = 0;
  for (const Result& result : results) {
    const Answer& timing = result.timing;
    rows.push_back({label(result.shape, op.dimensions), fmt::format("{:.1f}", timing.us),
                    fmt::format("{:.1f}", timing.baseline_us),
                    speedup(timing.baseline_us, timing.us)});
    logarithms += std::log(timing.baseline_us / timing.us);
  }
  rows.push_back({"geometric mean", "", "",
                  speedup(std::exp(logarithms / static_cast<double>(results.size())), 1)});
  return fmt::format("\n{}/{}\n{}", op.name, last, indented(table(rows, "<>>>"), 2));
}

std::string section(const Op& op, const Results& results, std::string_view source) {
  const Result latest = std::ranges::max(results, {}, &Result::date);
  std::string text =
      fmt::format("{} {} on {}, {}: driver {}, CUDA {}, {}\n", op.name, source, latest.device,
                  latest.date, latest.driver, latest.toolkit,
                  latest.timing.baseline.empty()
                      ? "no baseline (the op has none, or its library is not installed)"
                      : latest.timing.baseline + " " + latest.timing.baseline_version);
  for (const Results& ladder : grouped_by(results, &Result::shape))
    text += ladder_table(op, ladder);
  return text + summary_table(op, results);
}

}  // namespace

std::string standings(const Op& op, const Results& results, std::string_view source) {
  std::string text;
  for (const Results& card : grouped_by(results, &Result::device)) {
    for (const Results& alike : grouped_by(card, &Result::peer))
      text += (text.empty() ? "" : "\n") + section(op, alike, source);
  }
  return text;
}

}  // namespace tilebook::runner
