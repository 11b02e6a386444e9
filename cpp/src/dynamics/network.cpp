#include "dynamics/network.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

// Responses are cut short after this many rounds over the players reached. A change that has grown
// past the largest norm is running away.
constexpr Index kMostRounds = 25;
constexpr double kLargest = 1e3;

auto find_link(std::vector<Network::Link>& links, Player other) {
  return std::find_if(links.begin(), links.end(), [&](auto link) { return link.other == other; });
}

}  // namespace

Matrix Network::Row::on(Player source) const {
  const Index place = std::find(sources.begin(), sources.end(), source) - sources.begin();
  const Index k = weights.rows();
  return place == length(sources) ? Matrix() : Matrix(weights.middleCols(place * k, k));
}

Matrix Network::Row::to_residual() const {
  Matrix map = Matrix::Identity(weights.rows(), weights.rows() + weights.cols());
  map.rightCols(weights.cols()) = -weights;
  return map;
}

void Network::Row::drop(Player source) {
  const Index place = std::find(sources.begin(), sources.end(), source) - sources.begin();
  if (place == length(sources)) return;
  const Index k = weights.rows();
  weights.middleCols(place * k, k) = Matrix(weights.rightCols(k));
  weights = Matrix(weights.leftCols(weights.cols() - k));
  sources[place] = sources.back();
  sources.pop_back();
}

Network::Row Network::row(Player target) const {
  Row row{{}, Matrix(k_, length(sources_[target]) * k_)};
  for (const Link link : sources_[target]) {
    row.weights.middleCols(length(row.sources) * k_, k_) =
        Eigen::Map<const Matrix>(block(link), k_, k_);
    row.sources.push_back(link.other);
  }
  return row;
}

void Network::set_row(Player target, const Row& row) {
  std::vector<Link>& links = sources_[target];
  for (Index index = length(links) - 1; index >= 0; --index) {
    const Link link = links[index];
    if (std::count(row.sources.begin(), row.sources.end(), link.other) > 0) continue;
    users_[link.other].erase(find_link(users_[link.other], target));
    links.erase(links.begin() + index);
    free_slots_.push_back(link.slot);
  }
  for (Index j = 0; j < length(row.sources); ++j) {
    const Player source = row.sources[j];
    if (find_link(links, source) == links.end()) {
      if (free_slots_.empty()) {
        free_slots_.push_back(length(weights_) / (k_ * k_));
        weights_.resize(weights_.size() + k_ * k_);
      }
      links.push_back({source, free_slots_.back()});
      users_[source].push_back({target, free_slots_.back()});
      free_slots_.pop_back();
    }
    Eigen::Map<Matrix>(&weights_[find_link(links, source)->slot * k_ * k_], k_, k_) =
        row.weights.middleCols(j * k_, k_);
  }
}

Feedback::Feedback(const Network& network, double tolerance, MemoryBudget& budget)
    : network_(network),
      tolerance_(tolerance),
      width_(network.k() == 1 ? 2 : padded(2 * network.k())),
      area_(width_ * network.k()),
      amounts_(budget),
      change_(area_),
      marks_(network.n_players(), Mark::kUntouched) {
  amounts_.zeros(2 * network.n_players() * area_);
}

// Adds a block times the change to `out`, and returns the squared norm of the sum.
template <class Size>
NASHGRAPH_INLINE double Feedback::push(Size k, const double* block, double* out) const {
  if (k == 1) {
    out[0] += block[0] * change_[0];
    out[1] += block[0] * change_[1];
    return out[0] * out[0] + out[1] * out[1];
  }
  using S = Simd<double>;
  const Index width = padded(2 * k);
  S::Vector squares = S::zero();
  for (Index a = 0; a < k; ++a) {
    for (Index c = 0; c < width; c += S::kLanes) {
      S::Vector sum = S::load(out + a * width + c);
      for (Index b = 0; b < k; ++b)
        sum = S::add_product(sum, S::broadcast(block[a * k + b]), S::load(&change_[b * width + c]));
      S::store(out + a * width + c, sum);
      squares = S::add_product(squares, sum, sum);
    }
  }
  return S::total(squares);
}

template <class Size>
bool Feedback::spread(Size k, Index n_held) {
  const double least = tolerance_ * tolerance_ * static_cast<double>(k);
  const Index area = k == 1 ? 2 : k * padded(2 * k);
  for (Index next = 0; next < length(queue_) && next <= kMostRounds * length(touched_); ++next) {
    const Player source = queue_[next];
    if (next >= n_held) marks_[source] = Mark::kTouched;
    double* __restrict own = passed(source);
    double* __restrict change = change_.data();
    for (Index c = 0; c < area; ++c) {
      own[c] += change[c] = own[area + c];
      own[area + c] = 0;
    }
    for (const Network::Link link : network_.users(source)) {
      Mark& mark = marks_[link.other];
      if (mark == Mark::kHeld) continue;
      if (mark == Mark::kUntouched) {
        touched_.push_back(link.other);
        mark = Mark::kTouched;
      }
      const double size = push(k, network_.block(link), pending(link.other));
      if (!(size < kLargest * kLargest)) return false;
      if (size > least && mark == Mark::kTouched) {
        queue_.push_back(link.other);
        mark = Mark::kWaiting;
      }
    }
  }
  return true;
}

bool Feedback::find(const std::vector<Player>& held, const std::vector<Player>& asked,
                    Matrix& out) {
  const Index k = network_.k();
  out.resize(length(asked) * k, length(held) * k);
  if (asked.empty()) return true;
  touched_ = queue_ = held;
  for (Index j = 0; j < length(held); ++j) {
    marks_[held[j]] = Mark::kHeld;
    for (Index a = 0; a < k; ++a) pending(held[j])[a * width_ + j * k + a] = 1;
  }
  bool settled = false;
  with_fixed_size<4>(k, [&](auto size) { settled = spread(size, length(held)); });
  for (Index j = 0; j < length(asked); ++j) {
    out.middleRows(j * k, k) = view({passed(asked[j]), width_}, k, out.cols()) +
                               view({pending(asked[j]), width_}, k, out.cols());
  }
  for (const Player player : touched_) {
    std::fill_n(passed(player), 2 * area_, 0.0);
    marks_[player] = Mark::kUntouched;
  }
  return settled;
}

}  // namespace nashgraph
