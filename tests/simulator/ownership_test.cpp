// What asynchronous operations own, and how long mbarriers and blocks live.

#include "tests/simulator/checked.hpp"

namespace tilebook::sim {
namespace {

const std::string kWait =
    "{ look: mbarrier.try_wait.parity.shared.b64 %p7, [barrier], 0; @!%p7 bra look; }";
const std::string kClusterSync = "barrier.cluster.arrive; barrier.cluster.wait;";

TEST_CASE("a cp.async owns its destination until its own thread has waited") {
  const std::string copy = "cp.async.ca.shared.global [%slot], [%mine], 4; cp.async.commit_group;";
  const Checked warp{.threads = 32};
  warp.needs(copy + "«cp.async.wait_group 0;» ld.shared.u32 %r1, [%slot];",
             "in-flight: this read of shared memory at offset 0 may meet a cp.async write");
  warp.needs(copy + "cp.async.wait_group 0; «bar.warp.sync -1;» ld.shared.u32 %r1, [words];",
             "in-flight: ");
  warp.needs(copy + "«cp.async.wait_group 0;» st.global.u32 [%mine], 1;", "a cp.async read");
  warp.finds(copy + "cp.async.wait_group 1; bar.sync 0; ld.shared.u32 %r1, [%slot];",
             "in-flight: ");
}

TEST_CASE("an mbarrier can stand for the wait of a cp.async") {
  Checked{.threads = 32}.needs(R"(
      @%first mbarrier.init.shared.b64 [barrier], 32; bar.sync 0;
      cp.async.ca.shared.global [%slot], [%mine], 4;
      «cp.async.mbarrier.arrive.shared.b64 [barrier];» mbarrier.arrive.shared.b64 _, [barrier];)" +
                                   kWait + "ld.shared.u32 %r1, [words];",
                               "in-flight: ");
}

// A warpgroup, a tile of ones, and the product of that tile with itself in %r4 to %r7.
const std::string kFill = R"(
    .shared .align 1024 .b8 tile[2048]; mov.u32 %r1, tile; mad.lo.u32 %r2, %thread, 16, %r1;
    shr.u32 %r1, %r1, 4; cvt.u64.u32 %rd0, %r1; or.b64 %rd0, %rd0, 0x1000080000;
    setp.ne.u32 %p0, 0, 0; st.shared.v4.u32 [%r2], {0x3f803f80, 0x3f803f80, 0x3f803f80, 0x3f803f80};)";
const std::string kReady = kFill + "fence.proxy.async; bar.sync 0;";
const std::string kFence = "wgmma.fence.sync.aligned;";
const std::string kProduct = R"(
    wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%r4, %r5, %r6, %r7}, %rd0, %rd0, %p0,
        1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;)";
const std::string kFinish = "wgmma.wait_group.sync.aligned 0;";
const Checked kWarpgroup{.threads = 128};

TEST_CASE("wgmma sees ordinary writes only through a proxy fence, by the writer or the issuer") {
  const std::string rest = kFence + kProduct + kFinish;
  kWarpgroup.needs(kFill + "«fence.proxy.async;» bar.sync 0;" + rest,
                   "proxy-fence: this wgmma read");
  kWarpgroup.clean(kFill + "bar.sync 0; fence.proxy.async.shared::cta;" + rest);
  kWarpgroup.finds(kFill + "fence.proxy.async.global; bar.sync 0;" + rest, "proxy-fence: ");
  kWarpgroup.finds("fence.proxy.async;" + kFill + "bar.sync 0;" + rest, "proxy-fence: ");
  kWarpgroup.finds(kFill + "fence.proxy.async;" + rest, "race: this wgmma read");
}

TEST_CASE("lanes that fence side by side have not thereby told the one that starts a copy") {
  Checked{.threads = 32}.needs(R"(
      st.shared.u32 [%slot], 1; fence.proxy.async; «bar.warp.sync -1;» @!%first ret;
      cp.async.bulk.global.shared::cta.bulk_group [%out], [words], 128;
      cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;)",
                               "put __syncwarp()");
}

TEST_CASE("the lanes of a warp may start the same store, but two warps may not") {
  const std::string store = R"(
      st.shared.u32 [%slot], 1; fence.proxy.async; bar.sync 0;
      cp.async.bulk.global.shared::cta.bulk_group [%out], [words], 128;
      cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;)";
  Checked{.threads = 32}.clean(store);
  Checked{.threads = 64}.finds(store, "may meet a TMA write");
}

TEST_CASE("wgmma owns its inputs and its accumulator until the wait") {
  const std::string started = kReady + kFence + kProduct + "«" + kFinish + "»";
  kWarpgroup.needs(started + "st.shared.u32 [%r2], 0;" + kFinish, "may meet a wgmma read");
  kWarpgroup.needs(started + "add.f32 %r8, %r4, %r4;" + kFinish, "this reads the accumulator");
  kWarpgroup.needs(started + "mov.b32 %r8, %r4; add.f32 %r9, %r8, %r8;" + kFinish,
                   "this reads the accumulator");
  kWarpgroup.needs(started + "mov.b32 %r4, 0;" + kFinish, "this overwrites the accumulator");
  kWarpgroup.needs(started, "a block exits while this wgmma");
  kWarpgroup.clean(kReady + kFence + kProduct + "mov.b32 %r8, %r4;" + kFinish +
                   "add.f32 %r9, %r8, %r8;");
}

TEST_CASE("wgmma wants its fence at first, and after its registers were touched") {
  kWarpgroup.needs(kReady + "«" + kFence + "»" + kProduct + kProduct + kFinish,
                   "wgmma-fence: no wgmma.fence");
  kWarpgroup.needs(kReady + kFence + kProduct + kFinish + "add.f32 %r4, %r4, %r4; «" + kFence +
                       "»" + kProduct + kFinish,
                   "wgmma-fence: this wgmma's registers have been touched");
}

TEST_CASE("an mbarrier must be known to be initialised, even if it happens to be") {
  const std::string report = Checked{}.report(R"(
      @%first mbarrier.init.shared.b64 [barrier], 64; mbarrier.arrive.shared.b64 _, [barrier];)",
                                              0);
  check_contains(report, "may not be initialised yet");
  Checked{.threads = 1, .blocks = 2, .cluster = 2}.needs(
      R"(mbarrier.init.shared.b64 [barrier], 1; «fence.mbarrier_init.release.cluster;»
         barrier.cluster.arrive.relaxed; barrier.cluster.wait;
         xor.b32 %r1, %block, 1; mapa.shared::cluster.u32 %r2, barrier, %r1;
         mbarrier.arrive.shared::cluster.b64 _, [%r2];)" +
          kWait,
      "follow mbarrier.init with fence.mbarrier_init");
}

TEST_CASE("a peer must be known to have started, and not to have exited") {
  const Checked pair{.threads = 1, .blocks = 2, .cluster = 2};
  const std::string store =
      "mapa.shared::cluster.u32 %r1, words, 1; @%lead st.shared::cluster.u32 [%r1], 1;";
  pair.needs("«" + kClusterSync + "»" + store + kClusterSync, "may not have started");
  pair.needs(kClusterSync + store + "«" + kClusterSync + "»", "exited-peer: ");
}

TEST_CASE("a relaxed barrier does not wait for what is on its way to a peer") {
  const Checked pair{.threads = 1, .blocks = 2, .cluster = 2};
  const std::string begin =
      "mbarrier.init.shared.b64 [barrier], 1;" + kClusterSync + "xor.b32 %r1, %block, 1;";
  const std::string store =
      begin + "mapa.shared::cluster.u32 %r2, words, %r1; st.shared::cluster.u32 [%r2], 1;";
  const std::string arrive = begin + R"(mapa.shared::cluster.u32 %r2, barrier, %r1;
                                        mbarrier.arrive.shared::cluster.b64 _, [%r2];)";
  const std::string end = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";
  const std::string late = "may still be on its way";
  pair.needs(store + "«fence.acq_rel.cluster;»" + end, late);
  pair.needs(arrive + "«" + kClusterSync + "»" + end, late);
  pair.needs(arrive + "«" + kWait + "»" + end, late);
  const std::string signal = R"(mapa.shared::cluster.u32 %r2, barrier, %r1;
                                mbarrier.arrive.shared::cluster.b64 _, [%r2];)" +
                             kWait;
  pair.needs(store + "«" + signal + "»" + end, late);
  const std::string count = "st.shared.u32 [words], 0;" + begin +
                            R"(mapa.shared::cluster.u32 %r2, words, %r1;
                               red.relaxed.cluster.shared::cluster.add.u32 [%r2], 1;)";
  const std::string poll = R"(again: ld.relaxed.cluster.shared.u32 %r3, [words];
                              setp.eq.u32 %p1, %r3, 0; @%p1 bra again;)";
  pair.needs(count + "«" + poll + "»" + end, late);
}

TEST_CASE("st.async owns its destination until its mbarrier has been waited on") {
  const std::string send = R"(
      mbarrier.init.shared.b64 [barrier], 1; st.shared.u32 [words+8], 10;)" +
                           kClusterSync + R"(
      xor.b32 %r1, %block, 1; mapa.shared::cluster.u32 %r2, words, %r1;
      mapa.shared::cluster.u32 %r3, barrier, %r1;
      mbarrier.arrive.expect_tx.shared.b64 _, [barrier], 12;
      st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.u32 [%r2], {3, 4}, [%r3];
      red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32
          [%r2+8], 5, [%r3];)";
  const std::string read = "ld.shared.v2.u32 {%r4, %r5}, [words]; ld.shared.u32 %r6, [words+8];";
  const std::string verify = "mad.lo.u32 %r7, %r4, %r5, %r6; setp.ne.u32 %p0, %r7, 27; @%p0 trap;";
  const Checked pair{.threads = 1, .blocks = 2, .cluster = 2};
  pair.clean(send + kWait + read + verify);
  pair.finds(send + kClusterSync + read + kWait, "may meet a st.async write");
}

}  // namespace
}  // namespace tilebook::sim
