#include "player_solver.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace nashgraph {
namespace {

// A pull within round-off of the threshold is no violation, so alpha_max isolates a player
// however its sums were ordered.
constexpr double kRoundOff = 1 + 1e-13;

}  // namespace

PlayerSolver::PlayerSolver(const Problem& problem, const Settings& settings,
                           const Covariance& covariance, bool costly_screens, Workspace& workspace)
    : problem_(problem),
      settings_(settings),
      covariance_(covariance),
      exact_rounds_(costly_screens || problem.candidates.given()),
      workspace_(workspace),
      set_(covariance, problem.samples.n_actions, workspace.sets),
      descent_(workspace.newton, workspace.team) {}

void PlayerSolver::start(Player target) {
  target_ = target;
  least_alpha_ = 0;
  shortlist_.start(target, problem_.factors);
  chosen_.clear();
  for (Index e = problem_.factors.begin(target); e < problem_.factors.end(target); ++e) {
    const Player source = problem_.factors.columns[e];
    if (problem_.factors.values[e] == 0 && source != target) chosen_.push_back(source);
  }
  shortlist_.exclude(chosen_);
  for (Index e = problem_.candidates.begin(target); e < problem_.candidates.end(target); ++e) {
    shortlist_.add(problem_.candidates.columns[e]);
  }
  set_.start(target, chosen_);

  descent_.start();
  moved();
}

void PlayerSolver::moved() {
  described_ = bounded_ = false;
  screened_ = problem_.candidates.given();
}

const Residual& PlayerSolver::residual() {
  if (!described_) set_.describe(residual_);
  described_ = true;
  return residual_;
}

Index PlayerSolver::batch_of_violators() const {
  return std::max<Index>(least_alpha_ > 0 ? 12 : 6, set_.problem.n_active() / 2);
}

Screen::Request PlayerSolver::request() {
  // A second screen of the same weights and alpha means that close calls overflowed the list.
  const Index usual = batch_of_violators() * (exact_rounds_ ? 5 : 1);
  capacity_ = std::max(usual, screened_ ? std::min(4 * capacity_, problem_.samples.n_players) : 0);
  shortlist_.open(set_.problem.half_alpha * (exact_rounds_ ? 0.7 : 1), capacity_);
  screened_ = bounded_ = true;
  return {&residual(), &shortlist_};
}

// Computes the exact pull of each suspect that might be `above`.
void PlayerSolver::recheck(double above) {
  const auto doubtful = [&](const Shortlist::Suspect& suspect) {
    return !bounded_ || (suspect.low < suspect.high && suspect.high > above);
  };
  chosen_.clear();
  for (const auto& suspect : shortlist_.suspects) {
    if (doubtful(suspect)) chosen_.push_back(suspect.player);
  }
  if (!chosen_.empty()) {
    values_.resize(chosen_.size());
    covariance_.gradient_norms(residual(), chosen_, values_.data(), workspace_.sets.covariance);
    auto norm = values_.begin();
    for (auto& suspect : shortlist_.suspects) {
      if (doubtful(suspect)) suspect.low = suspect.high = *norm++ / suspect.factor;
    }
  }
  bounded_ = true;
}

double PlayerSolver::strongest_listed() {
  const auto greatest_low = [&] {
    double low = 0;
    for (const auto& suspect : shortlist_.suspects) low = std::max(low, suspect.low);
    return low;
  };
  recheck(greatest_low());
  return greatest_low();
}

bool PlayerSolver::measure() {
  if (!screened_) return false;
  strongest_ = strongest_listed();
  return shortlist_.ceiling() <= strongest_;
}

// Moves chosen_, with the factors in values_, from the shortlist to the working set.
void PlayerSolver::admit_chosen() {
  shortlist_.exclude(chosen_);
  set_.admit(chosen_, values_);
}

void PlayerSolver::load_start() {
  const SparseRows& start = problem_.start;

  std::vector<Index> entries;
  chosen_.clear();
  values_.clear();
  for (Index entry = start.begin(target_); entry < start.end(target_); ++entry) {
    const Player source = start.columns[entry];
    const double factor = shortlist_.factor_of(source);
    if (source == target_ || factor == 0 || std::isinf(factor)) continue;
    if (problem_.candidates.given() && problem_.candidates.find(target_, source) < 0) continue;
    entries.push_back(entry);
    chosen_.push_back(source);
    values_.push_back(factor);
  }
  if (entries.empty()) return;
  admit_chosen();
  const Index k = set_.problem.k();
  for (Index block = 0; block < length(entries); ++block) {
    set_.set_weights(block, &start.values[entries[block] * k * k]);
  }
  set_.problem.refresh();
  moved();
}

void PlayerSolver::aim(double alpha) {
  const bool extrapolated = set_.problem.retune(std::max(alpha, least_alpha_) / 2);
  if (extrapolated) moved();
  n_iter_ = capacity_ = 0;
  rough_ = false;
  pending_ = extrapolated || (set_.problem.n_blocks() > 0 && set_.problem.gap() > goal());
}

// Admits the worst suspects, and tells whether any of them violates its condition in fact.
bool PlayerSolver::admit_violators(double threshold) {
  auto& suspects = shortlist_.suspects;
  const auto count_above = [&](double Shortlist::Suspect::* bound) {
    return std::count_if(suspects.begin(), suspects.end(),
                         [&](const auto& s) { return s.*bound > threshold; });
  };
  Index count = count_above(&Shortlist::Suspect::low);
  // Admitting a close call or two costs no more than checking them, and they may enter later.
  const Index possible = count_above(&Shortlist::Suspect::high);
  const bool few_doubts =
      possible - count <= 2 && set_.problem.n_blocks() < 8 + 2 * set_.problem.n_active();
  if (count == 0 && !few_doubts) {
    recheck(threshold);
    count = count_above(&Shortlist::Suspect::low);
  }
  count = std::min(few_doubts ? possible : count, batch_of_violators());
  if (count == 0) return false;
  std::partial_sort(
      suspects.begin(), suspects.begin() + count, suspects.end(),
      [&](const auto& a, const auto& b) { return few_doubts ? a.high > b.high : a.low > b.low; });
  chosen_.clear();
  values_.clear();
  for (Index index = 0; index < count; ++index) {
    chosen_.push_back(suspects[index].player);
    values_.push_back(suspects[index].factor);
  }
  admit_chosen();
  for (Index block = set_.problem.n_blocks() - count; block < set_.problem.n_blocks(); ++block) {
    if (set_.problem.pull(block) > kRoundOff * set_.problem.lambda(block)) return true;
  }
  return admit_violators(threshold);
}

void PlayerSolver::certify(double outside) {
  const Subproblem& problem = set_.problem;
  const WorkingSet::RoundOff error = set_.round_off(residual());
  gap_ = problem.gap(std::max(outside, error.pull)) + error.objective;
}

bool PlayerSolver::advance() {
  Subproblem& problem = set_.problem;
  const double threshold = problem.half_alpha * kRoundOff;
  bool took_all = false;  // Whether the last screen's violators have all been admitted.
  while (true) {
    if (pending_ && n_iter_ < settings_.max_iter) {
      if (threshold == 0) {
        throw std::invalid_argument("alpha must be positive for player " + std::to_string(target_) +
                                    ", whose alpha_max is positive");
      }
      n_iter_ += descent_.run(problem, goal(), rough_, settings_.max_iter - n_iter_);
      moved();
      if (least_alpha_ > 0 && took_all && problem.gap() <= goal()) return true;
    }
    pending_ = false;
    if (!bounded_) {
      if (!exact_rounds_) return false;
      recheck(0);
    }
    if (n_iter_ >= settings_.max_iter) {
      if (!screened_) return false;
      certify(std::max(strongest_listed(), shortlist_.ceiling()));
      return true;
    }
    rough_ = admit_violators(threshold);
    took_all = rough_ && !exact_rounds_ && shortlist_.ceiling() <= threshold;
    pending_ = rough_ || !(problem.gap() <= goal());
    if (pending_) continue;
    if (!screened_ || shortlist_.ceiling() > threshold) return false;
    certify(0);
    // If allowing for round-off has only just cost the certificate, one more iteration restores it.
    pending_ = !converged() && gap_ - problem.gap() < 0.5 * goal();
    if (!pending_) return true;
  }
}

}  // namespace nashgraph
