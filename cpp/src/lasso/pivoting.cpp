#include "lasso/pivoting.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

// A pull of this share of each variance towards the current weights keeps the factor of collinear
// players finite, and does not move the optimum.
constexpr double kProximity = 1e-13;

}  // namespace

// Brings the members up to date with the weights, and then appends the violators.
bool Pivoting::admit(const Subproblem& problem) {
  const double* weights = problem.weights().data;
  const double* gradient = problem.gradient().data;
  if (members_.empty()) factor_.clear();

  listed_.assign(problem.n_blocks(), 0);
  for (Member& member : members_) {
    listed_[member.block] = 1;
    member.weight = weights[member.block];
    member.sign = std::copysign(1.0, member.weight != 0 ? member.weight : gradient[member.block]);
  }
  const Index first = length(members_);
  for (Index block = 0; block < problem.n_blocks(); ++block) {
    const double weight = weights[block];
    if (listed_[block] == 0 && (weight != 0 || std::abs(gradient[block]) > problem.lambda(block)))
      members_.push_back(
          {block, std::copysign(1.0, weight != 0 ? weight : gradient[block]), weight});
  }
  const Index size = length(members_);
  if (size == first) return true;
  const Strided<double> factor = factor_.widen(size - first);
  for (Index row = 0; row < size; ++row) {
    const double* from = problem.gram()(members_[row].block);
    for (Index c = std::max(row, first); c < size; ++c) factor(row, c) = from[members_[c].block];
    if (row >= first) factor(row, row) *= 1 + kProximity;
  }
  return factor_.append(size - first);
}

bool Pivoting::drop_wrong_signs(Drop drop) {
  const Index size = length(members_);
  const auto reach_of = [&](Index j) {
    const Member& member = members_[j];
    if (solution_[j] * member.sign > 0) return HUGE_VAL;
    return member.weight == 0 ? 0 : member.weight / (member.weight - solution_[j]);
  };
  double reach = 1;
  for (Index j = 0; drop == Drop::kFirst && j < size; ++j) reach = std::min(reach, reach_of(j));
  kept_.clear();
  for (Index j = 0; j < size; ++j) {
    if (reach_of(j) <= reach) continue;
    Member member = members_[j];
    if (drop == Drop::kFirst) member.weight += reach * (solution_[j] - member.weight);
    members_[length(kept_)] = member;
    kept_.push_back(j);
  }
  if (length(kept_) == size) return false;
  members_.resize(kept_.size());
  factor_.keep(kept_);
  return true;
}

bool Pivoting::attempt(Subproblem& problem, Drop drop) {
  if (!admit(problem)) return false;
  const auto right = [&](const Member& member) {
    return problem.cross()(0, member.block) - member.sign * problem.lambda(member.block);
  };
  do {
    if (length(members_) >= 256) team_.checkpoint();
    solution_.assign(padded(length(members_)) + Simd<double>::kLanes, 0.0);
    for (Index j = 0; j < length(members_); ++j) {
      const Member& member = members_[j];
      solution_[j] =
          right(member) + kProximity * problem.gram()(member.block, member.block) * member.weight;
    }
    if (!members_.empty()) factor_.solve(solution_.data());
  } while (drop_wrong_signs(drop));

  double objective = problem.response_square;
  for (Index j = 0; j < length(members_); ++j) objective -= solution_[j] * right(members_[j]);
  if (!(objective < problem.objective())) return false;
  std::fill_n(problem.weights().data, problem.size(), 0.0);
  for (Index j = 0; j < length(members_); ++j)
    problem.weights()(0, members_[j].block) = solution_[j];
  problem.refresh();
  return true;
}

bool Pivoting::step(Subproblem& problem) {
  for (const Drop drop : {Drop::kAll, Drop::kFirst}) {
    if (attempt(problem, drop)) return true;
    members_.clear();
  }
  return false;
}

}  // namespace nashgraph
