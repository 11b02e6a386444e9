#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <string>

#include "runtime/processors.hpp"

namespace nashgraph {
namespace {

std::optional<int> quota_under(const std::map<std::string, std::string>& files) {
  const auto root = std::filesystem::path(testing::TempDir()) / "nashgraph-control-groups";
  std::filesystem::remove_all(root);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  return processor_quota(root);
}

TEST(Processors, TheTightestQuotaAboveAProcessBindsIt) {
  EXPECT_EQ(quota_under({}), std::nullopt);
  EXPECT_EQ(
      quota_under({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
      std::nullopt);
  EXPECT_EQ(quota_under({{"proc/self/cgroup", "0::/pod/job\n"},
                         {"sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                         {"sys/fs/cgroup/pod/job/cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(quota_under({{"proc/self/cgroup", "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
}

}  // namespace
}  // namespace nashgraph
