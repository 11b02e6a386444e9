#include "lasso/player_solver.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace nashgraph {
namespace {

// A pull within round-off of the threshold is no violation, so alpha_max isolates a player
// however its sums were ordered.
constexpr double kRoundOff = 1 + 1e-13;
constexpr Index kRoundsPerScreen = 5;  // Batches of violators that a costly screen lists.

}  // namespace

PlayerSolver::PlayerSolver(const Problem& problem, const Settings& settings,
                           const Covariance& covariance, bool costly_screens, Workspace& workspace)
    : problem_(problem),
      settings_(settings),
      covariance_(covariance),
      rules_(problem),
      exact_rounds_(costly_screens || rules_.restricted()),
      workspace_(workspace),
      set_(covariance, problem.samples.n_actions, workspace.sets),
      descent_(workspace.newton, workspace.team),
      shortlist_(rules_) {}

void PlayerSolver::start(Player target) {
  target_ = target;
  shortlist_.start(target);
  rules_.list_known(target, chosen_);
  shortlist_.exclude(chosen_);
  for (Index e = problem_.candidates.begin(target); e < problem_.candidates.end(target); ++e) {
    shortlist_.add(problem_.candidates.columns[e]);
  }
  set_.start(target, chosen_);
  descent_.start();
  forget_checks();
}

void PlayerSolver::forget_checks() {
  relation_.players.clear();
  checked_ = Checked::kNobody;
}

// With candidates, the shortlist holds everyone who may enter, so its ceiling of 0 always holds.
bool PlayerSolver::ceiling_holds() const {
  return rules_.restricted() || checked_ == Checked::kEveryone;
}

// Round-off in H grows with the objective at W = 0. It is allowed for as long as it is small beside
// the objective, or if known neighbours leave nothing else.
double PlayerSolver::goal() const {
  constexpr double kLeastGap = 1e-13;
  constexpr double kSmall = 1e-3;
  const double null = set_.null_objective();
  const double round_off = std::min(settings_.tol, kLeastGap) * null;
  if (set_.problem.response_square <= round_off) return round_off;
  const double objective = set_.problem.objective();
  return std::max(settings_.tol * objective, std::min(round_off, kSmall * objective));
}

double PlayerSolver::threshold() const { return set_.problem.half_alpha * kRoundOff; }

const Relation& PlayerSolver::relation() {
  if (relation_.players.empty()) set_.describe(relation_);
  return relation_;
}

// While nearly all who are admitted stay, the working set may double.
Index PlayerSolver::batch_of_violators() const {
  const Index active = set_.problem.n_active();
  const bool useful = active >= 8 && 4 * active >= 3 * set_.problem.n_blocks();
  return std::max<Index>(6, useful ? active : active / 2);
}

Screen::Request PlayerSolver::request() {
  // A second screen of the same weights and alpha means that close calls overflowed the list.
  const Index usual = batch_of_violators() * (exact_rounds_ ? kRoundsPerScreen : 1);
  const Index wider = ceiling_holds() ? std::min(4 * capacity_, problem_.samples.n_players) : 0;
  capacity_ = std::max(usual, wider);
  shortlist_.open(set_.problem.half_alpha * (exact_rounds_ ? 0.7 : 1), capacity_);
  checked_ = Checked::kEveryone;
  return {&relation(), &shortlist_};
}

Screen::Request PlayerSolver::request_glance() {
  shortlist_.open(0, kRoundsPerScreen * batch_of_violators());
  return {&relation(), &shortlist_};
}

// Computes the exact pull of each suspect that might be `above`.
void PlayerSolver::recheck(double above) {
  const auto doubtful = [&](const Shortlist::Suspect& suspect) {
    return checked_ == Checked::kNobody || (suspect.low < suspect.high && suspect.high > above);
  };
  chosen_.clear();
  for (const auto& suspect : shortlist_.suspects) {
    if (doubtful(suspect)) chosen_.push_back(suspect.player);
  }
  if (!chosen_.empty()) {
    values_.resize(chosen_.size());
    covariance_.gradient_norms(relation(), chosen_, values_.data(), workspace_.sets.covariance);
    auto norm = values_.begin();
    for (auto& suspect : shortlist_.suspects) {
      if (doubtful(suspect)) suspect.low = suspect.high = *norm++ / suspect.factor;
    }
  }
  checked_ = std::max(checked_, Checked::kShortlist);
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

PlayerSolver::Outcome PlayerSolver::measure() {
  if (!ceiling_holds()) return Outcome::kNeedsScreen;
  strongest_ = strongest_listed();
  return shortlist_.ceiling() <= strongest_ ? Outcome::kMeasured : Outcome::kNeedsScreen;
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
    const double factor = rules_.factor(target_, source);
    if (factor == 0 || std::isinf(factor)) continue;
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
  forget_checks();
}

void PlayerSolver::aim(double alpha) {
  const bool extrapolated = set_.problem.retune(alpha / 2);
  if (extrapolated) forget_checks();
  n_iter_ = capacity_ = 0;
  const bool unsolved =
      extrapolated || (set_.problem.n_blocks() > 0 && set_.problem.gap() > goal());
  phase_ = unsolved ? Phase::kDescend : Phase::kCheck;
}

// Admits the worst suspects, and tells whether any of them violates its condition in fact.
bool PlayerSolver::admit_violators() {
  const double threshold = this->threshold();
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
  return admit_violators();
}

void PlayerSolver::descend() {
  const Phase phase = std::exchange(phase_, Phase::kCheck);
  if (out_of_iterations()) return;
  if (threshold() == 0) {
    throw std::invalid_argument("alpha must be positive for player " + std::to_string(target_) +
                                ", whose alpha_max is positive");
  }
  const bool rough = phase == Phase::kGrowth;
  // More violators are likely to follow, and would undo any polishing.
  constexpr double kRoughGain = 10;
  constexpr Index kFewBlocks = 12;  // Whose sweeps cost less than the screens that they save.
  const bool loose = rough && set_.problem.n_blocks() > kFewBlocks;
  const double enough = loose ? set_.problem.gap() / kRoughGain : 0;
  n_iter_ +=
      descent_.run(set_.problem, std::max(goal(), enough), rough, settings_.max_iter - n_iter_);
  forget_checks();
}

std::optional<PlayerSolver::Outcome> PlayerSolver::check() {
  if (checked_ == Checked::kNobody) {
    if (!exact_rounds_) return Outcome::kNeedsScreen;
    recheck(0);
  }
  const bool unlisted_may_violate = shortlist_.ceiling() > threshold();
  if (out_of_iterations()) {
    if (!ceiling_holds()) return Outcome::kNeedsScreen;
    phase_ = Phase::kCertify;
  } else if (admit_violators()) {
    phase_ = Phase::kGrowth;
  } else if (!(set_.problem.gap() <= goal())) {
    phase_ = Phase::kDescend;
  } else if (!ceiling_holds() || unlisted_may_violate) {
    return Outcome::kNeedsScreen;
  } else {
    phase_ = Phase::kCertify;
  }
  return std::nullopt;
}

std::optional<PlayerSolver::Outcome> PlayerSolver::certify() {
  const Subproblem& problem = set_.problem;
  const double outside =
      out_of_iterations() ? std::max(strongest_listed(), shortlist_.ceiling()) : 0;
  const WorkingSet::RoundOff error = set_.round_off(relation());
  gap_ = problem.gap(std::max(outside, error.pull)) + error.objective;
  if (converged()) return Outcome::kConverged;

  // If allowing for round-off has only just cost the certificate, one more iteration restores it.
  if (out_of_iterations() || !(gap_ - problem.gap() < 0.5 * goal())) return Outcome::kUnconverged;
  phase_ = Phase::kDescend;
  return std::nullopt;
}

PlayerSolver::Outcome PlayerSolver::advance() {
  std::optional<Outcome> outcome;
  while (!outcome) {
    switch (phase_) {
      case Phase::kCheck:
        outcome = check();
        break;
      case Phase::kGrowth:
      case Phase::kDescend:
        descend();
        break;
      case Phase::kCertify:
        outcome = certify();
        break;
    }
  }
  return *outcome;
}

}  // namespace nashgraph
