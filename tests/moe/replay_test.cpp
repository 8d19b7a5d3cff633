// One graph of the layer serves every routing.

#include "tests/moe/trial.hpp"

namespace tilebook::runner {
namespace {

// A capture in the global mode fails at any call that would make the host wait.
struct Captured {
  explicit Captured(const Trial& trial) {
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "starting to capture");
    const bool queued = trial.launch(trial.problem.shape(), stream).ok();
    never_waited = cudaStreamEndCapture(stream, &graph) == cudaSuccess && queued;
    cudaGetLastError();
  }

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  bool never_waited = false;
};

TEST_CASE("the layer is captured once, with no wait, and is right for each routing that follows") {
  // So many tiles that they are drawn from a counter, which each replay must clear.
  int sms = 0;
  require(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0), "counting the SMs");
  const std::string sizes = "6x" + std::to_string(300 * sms) + "x32x24x2,logits=";
  const Trial first("moe_layer/best", sizes + "normal");
  const Captured captured(first);
  REQUIRE(captured.never_waited);
  cudaGraphExec_t replay = nullptr;
  require(cudaGraphInstantiate(&replay, captured.graph), "instantiating the graph");

  for (uint64_t seed = 2; const char* logits : {"normal", "skewed", "whole", "normal"}) {
    INFO(logits);
    Trial next("moe_layer/best", sizes + logits, seed++);
    REQUIRE(next.read("logits") != first.read("logits"));
    for (const char* input : {"x", "logits", "up", "down"}) first.write(input, next.read(input));
    require(cudaGraphLaunch(replay, captured.stream), "replaying the graph");
    require(cudaStreamSynchronize(captured.stream), "running it");
    next.write("y", first.read("y"));
    CHECK(next.verdict() == "");
  }
}

TEST_CASE("the stage that reads its offsets back cannot be captured, and says so") {
  const Trial trial("grouped_gemm/02_per_expert", "2x40x16x32");
  CHECK_FALSE(Captured(trial).never_waited);
  CHECK(trial.selection.stages.at(0).synchronises);
}

}  // namespace
}  // namespace tilebook::runner
