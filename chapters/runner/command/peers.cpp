#include "chapters/runner/command/peers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "chapters/runner/command/terminal.hpp"
#include "chapters/runner/problem/errors.hpp"
#include "kernels/tuning_file.hpp"

namespace tilebook::runner {
namespace {

// It holds the binding as this build made it, the worker, and each chapter's peers.py.
std::filesystem::path python_folder() { return build_folder() / "lib" / "python"; }

bool share_a_problem(const Case& a, const Case& b) { return a.op == b.op && a.shape == b.shape; }

// The admitted cases, with those of one problem side by side.
std::vector<Case*> in_order(std::vector<Case>& cases) {
  std::vector<Case*> queue;
  for (Case& next : cases) {
    if (next.admitted.ok() && next.stage->synchronises)
      next.admitted = Status::refused("it waits for the card, and peers are timed as graphs");
    if (!next.admitted.ok()) continue;
    const auto last_alike = std::ranges::find_if(
        queue.rbegin(), queue.rend(), [&](Case* other) { return share_a_problem(*other, next); });
    queue.insert(last_alike == queue.rend() ? queue.end() : last_alike.base(), &next);
  }
  return queue;
}

Json jobs_for(std::span<Case* const> cases, const std::vector<Selection>& selections) {
  Json jobs = Json::array();
  for (size_t i = 0; i < cases.size(); ++i) {
    const Case& each = *cases[i];
    if (i == 0 || !share_a_problem(each, *cases[i - 1])) {
      jobs.push_back({{"chapter", std::ranges::find(selections, each.op, &Selection::op)->chapter},
                      {"op", each.op->name},
                      {"shape", to_json(each.shape)}});
    }
    jobs.back()["stages"].push_back(each.stage->name);
  }
  return jobs;
}

Process start(const Json& jobs, const WorkerOptions& options) {
  const char* path = std::getenv("PYTHONPATH");  // A peer may be found only there.
  std::vector<std::string> settings = {"PYTHONPATH=" + python_folder().string() +
                                       (path != nullptr ? std::string(":") + path : "")};
  if (!options.tuned) settings.push_back(fmt::format("{}={}", tuning::kVariable, tuning::kOff));
  const Json request = {{"seed", options.seed}, {"jobs", jobs}};
  // -P keeps the current folder off the module path.
  return Process({"/usr/bin/env", "python3", "-P", "-m", "chapters.runner.peers", dump(request)},
                 {}, settings);
}

Answer next_answer(Process& worker, const WorkerOptions& options) {
  if (const std::optional<std::string> line = worker.read_line(options.patience)) {
    if (const std::optional<Answer> answer = decode_answer(*line)) return *answer;
  }
  const std::string ending = worker.wait();
  return {.error = ending.empty() ? "it ended the process without a result" : ending,
          .ended_the_worker = true};
}

}  // namespace

bool has_peers(const Selection& selection) {
  return exists(python_folder() / "chapters" / selection.chapter / "peers.py");
}

void run_against_peers(std::vector<Case>& cases, const std::vector<Selection>& selections,
                       const WorkerOptions& options) {
  const std::vector<Case*> queue = in_order(cases);
  for (size_t done = 0; done < queue.size();) {
    Process worker = start(jobs_for(std::span(queue).subspan(done), selections), options);
    if (const Answer ready = next_answer(worker, options); !ready.error.empty()) {
      throw UsageError(
          "--peers needs a python3 on the PATH that has PyTorch for CUDA 13, and for which the "
          "binding was built (see docs/benchmarks.md). This one failed: {}",
          ready.error);
    }
    for (bool alive = true; alive && done < queue.size(); ++done) {
      Case& each = *queue[done];
      show_progress(fmt::format("[{}/{}] {}/{} {}", done + 1, queue.size(), each.op->name,
                                each.stage->name, label(each.shape, each.op->dimensions)));
      const Answer answer = next_answer(worker, options);
      alive = !answer.ended_the_worker;
      if (answer.error.empty() && answer.baseline.empty()) {
        each.admitted = Status::refused("its op has no peer in Python for that shape");
      } else {
        each.answer = answer;
      }
    }
  }
  show_progress("");
}

}  // namespace tilebook::runner
