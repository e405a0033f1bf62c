// The manual's code for porting a class.
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <vector>

#include "expect.hpp"

// docs: classes.md
class host_springs {
 public:
  explicit host_springs(const std::vector<float>& start) : x_(start), v_(start.size()) {}

  void step(float dt) {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      v_[i] -= dt * stiffness_ * x_[i];
      x_[i] += dt * v_[i];
    }
  }

  std::vector<float> positions() const { return x_; }

 private:
  std::vector<float> x_, v_;
  float stiffness_ = 2;
};
// docs: end

// docs: classes.md
class springs {
 public:
  explicit springs(const std::vector<float>& start) : x_(start), v_(start.size()) {}

  void step(float dt) {
    const auto x = x_.view(), v = v_.view();
    const float stiffness = stiffness_;
    gk::for_each_index(x.size(), [x, v, stiffness, dt] GPUKIT_FN(std::size_t i) {
      v[i] -= dt * stiffness * x[i];
      x[i] += dt * v[i];
    });
  }

  std::vector<float> positions() const { return x_.to_host(); }

 private:
  gk::device_vector<float> x_, v_;
  float stiffness_ = 2;
};
// docs: end

// docs: classes.md
struct springs_view {
  gk::device_span<float> x, v;
  float stiffness;

  GPUKIT_FN void step(std::size_t i, float dt) const {
    v[i] -= dt * stiffness * x[i];
    x[i] += dt * v[i];
  }
};

struct springs_state {
  gk::device_vector<float> x, v;
  float stiffness = 2;

  springs_view view() { return {x.view(), v.view(), stiffness}; }
};

__global__ void step_kernel(springs_view s, float dt) {
  for (auto i : gk::grid_stride(s.x.size())) s.step(i, dt);
}

void step_twice(springs_state& state, float dt) {
  const springs_view s = state.view();
  const std::size_t n = s.x.size();
  gk::for_each_index(n, [s, dt] GPUKIT_FN(std::size_t i) { s.step(i, dt); });  // by a lambda
  gk::launch(step_kernel, gk::launch_config::cover(n), s, dt);                 // by a kernel
}
// docs: end

int main() {
  const std::vector<float> start{1, -2};
  host_springs before(start);
  springs after(start);
  for (int step = 0; step < 2; ++step) {
    before.step(0.25f);
    after.step(0.25f);
  }
  // Every value on the way is exact in binary, so rounding cannot part the three.
  const std::vector<float> expected{0.640625f, -1.28125f};
  expect(before.positions() == expected && after.positions() == expected);

  springs_state state;
  state.x = start;
  state.v.resize(start.size());
  step_twice(state, 0.25f);
  expect(state.x.to_host() == expected);
  return 0;
}
