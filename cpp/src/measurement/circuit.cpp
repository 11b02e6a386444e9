#include "measurement/circuit.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <iterator>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

using Eigen::placeholders::all;

}  // namespace

Index Circuit::place_of(Player player) const {
  return std::find(players.begin(), players.end(), player) - players.begin();
}

std::vector<Player> Circuit::members() const {
  std::vector<Player> sorted = players;
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

MatrixView CircuitFitter::undiluted(const std::vector<Player>& players) {
  const MatrixView complete = moments_.complete(players);
  return moments_.diluted() ? moments_.pairwise(players) : complete;
}

// The places, among the players' columns, of those members' columns that are not constant.
std::vector<Index> CircuitFitter::varying(const std::vector<Player>& players, Range members) const {
  const Index k = data_.k();
  std::vector<Index> columns;
  for (Index c = members.first * k; c < (members.first + members.count) * k; ++c) {
    if (data_.variance(players[c / k] * k + c % k) > 0) columns.push_back(c);
  }
  return columns;
}

// Leaves these columns' covariance in units of the noise, and returns those units.
Eigen::VectorXd CircuitFitter::load(const std::vector<Player>& players,
                                    const std::vector<Index>& columns,
                                    const std::vector<double>& noise) {
  const Index k = data_.k();
  Eigen::VectorXd scales(length(columns));
  for (Index c = 0; c < length(columns); ++c) {
    scales[c] = 1 / std::sqrt(noise[players[columns[c] / k] * k + columns[c] % k]);
  }
  gram_ = scales.asDiagonal() * undiluted(players)(columns, columns) * scales.asDiagonal();
  const Index n_weights = length(columns) - data_.rank(players.front());
  count_ = std::max(moments_.count() - static_cast<double>(n_weights), 1.0);
  gram_ *= moments_.count() / count_;
  return scales;
}

double CircuitFitter::least_variance(const std::vector<Player>& players,
                                     const std::vector<double>& noise, double most) {
  load(players, varying(players, {0, length(players)}), noise);
  // A factorisation costs a tenth of what the eigenvalues do, and shows if all are larger.
  if (std::isfinite(most) &&
      std::isfinite(log_determinant(gram_ - most * Matrix::Identity(gram_.rows(), gram_.cols()))))
    return most;
  eigensystem_.compute(gram_, false);
  return std::min(most, eigensystem_.values().head(data_.rank(players.front())).cwiseMax(0).mean());
}

Circuit CircuitFitter::fit(const std::vector<Player>& players, const std::vector<double>& noise) {
  const Index rank = data_.rank(players.front());
  const std::vector<Index> columns = varying(players, {0, length(players)});
  const Eigen::VectorXd scales = load(players, columns, noise);
  eigensystem_.compute(gram_);
  Circuit circuit{players,
                  Matrix::Zero(rank, length(players) * data_.k()),
                  eigensystem_.values().head(rank).array().max(0),
                  count_,
                  {}};
  circuit.directions(all, columns) =
      eigensystem_.vectors().leftCols(rank).transpose() * scales.asDiagonal();
  const auto degrees = static_cast<double>(rank * rank);
  const double price = link_bound(degrees, static_cast<double>(data_.n_players()), circuit.count);
  const double size = circuit.variances.max(kLeastRatio).log().sum() +
                      (price - degrees) * static_cast<double>(length(players) - 1) / circuit.count;
  for (Index member = 0; member < length(players); ++member) {
    const std::vector<Index> actions = varying(players, {member, 1});
    Matrix own = circuit.directions(all, actions);
    for (Index a = 0; a < own.cols(); ++a)
      own.col(a) *= std::sqrt(data_.variance(players[member] * data_.k() + actions[a] % data_.k()));
    const double hold =
        own.cols() == rank ? log_determinant(Matrix(own.transpose() * own)) : HUGE_VAL;
    circuit.burdens.push_back(std::isinf(hold) ? HUGE_VAL
                                               : (size - hold) / static_cast<double>(rank));
  }
  return circuit;
}

Matrix CircuitFitter::covariance(const Circuit& first, const Circuit& second) {
  std::vector<Player> both = first.players;
  both.insert(both.end(), second.players.begin(), second.players.end());
  const Matrix cross =
      undiluted(both).topRightCorner(first.directions.cols(), second.directions.cols());
  return first.directions * cross * second.directions.transpose();
}

// With H the sources' covariance and D their noise, the weights on one action have the covariance
// (H - D)^-1 (r H / T + E) (H - D)^-1 (Fuller, 1987), where r is its residual variance and the
// diagonal E is what the doubt about D adds.
Response CircuitFitter::solve_for(Player owner, const Circuit& circuit, const Noise& noise,
                                  const std::vector<Player>& known, const Response& predicted) {
  const Index k = data_.k();
  std::vector<Player> players = circuit.players;
  Matrix directions = circuit.directions;
  const Index place = circuit.place_of(owner);
  std::swap(players[0], players[place]);
  if (place > 0) directions.leftCols(k).swap(directions.middleCols(place * k, k));
  const std::vector<Index> actions = varying(players, {0, 1});
  const Matrix own = directions(all, actions);
  Matrix solver = Matrix::Zero(k, own.rows());
  solver(actions, all) = Matrix(own.inverse());
  const Index width = directions.cols() - k;
  const Matrix weights = -solver * directions.rightCols(width);
  const Matrix residual = solver * circuit.variances.matrix().asDiagonal() * solver.transpose();

  Matrix sources = undiluted(players).bottomRightCorner(width, width);
  regularise(sources, 0);
  Eigen::VectorXd variances(width);
  Eigen::VectorXd errors(width);
  for (Index c = 0; c < width; ++c) {
    const Index column = players[1 + c / k] * k + c % k;
    variances[c] = data_.variance(column) > 0 ? noise.variances[column] : 0;
    errors[c] = variances[c] * noise.doubts[column];
  }
  const Matrix inverse = Matrix(sources - Matrix(variances.asDiagonal())).inverse();
  const Matrix sampling = inverse * sources * inverse / circuit.count;

  const Index n_members = length(players);
  for (const Player source : known) {
    if (circuit.place_of(source) == n_members) players.push_back(source);
  }
  Response response;
  for (const Player source : players) {
    std::copy_if(predicted.edges.begin(), predicted.edges.end(), std::back_inserter(response.edges),
                 [source](const Edge& edge) { return edge.source == source; });
  }
  const bool same = length(response.edges) + 1 == length(players) &&
                    response.edges.size() == predicted.edges.size();
  if (!same) response = refitter_.refit(players);
  response.residual = residual;
  for (Index j = 0; j + 1 < n_members; ++j) {
    Edge& edge = response.edges[j];
    edge.weights = weights.middleCols(j * k, k);
    const Matrix doubt = inverse.middleRows(j * k, k).cwiseProduct(weights) * errors.asDiagonal();
    edge.covariance =
        residual.cwiseProduct(sampling.block(j * k, j * k, k, k)) + doubt * doubt.transpose();
  }
  return response;
}

}  // namespace nashgraph
