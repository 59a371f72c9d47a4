#include "api/batches.hpp"

#include <thread>

#include "api/cores.hpp"
#include "base/parallel.hpp"
#include "device/claims.hpp"

namespace tilesim::api {
namespace {

using interp::Execution;

/// More than one for each thread, since they may differ in length.
constexpr Int batches_per_job = 8;

/// Ends a batch whose work will not be used.
struct Abandoned {};

/// What the accepted batches have found.
struct Knowledge {
  Findings findings;
  device::ApproximateCauses causes;
};

struct Attempt {
  Attempt(const Execution& whole, const interp::Job& job, Range blocks, const Knowledge& known)
      : start(known.findings), findings(start), exec(whole, job, findings, blocks), cores(exec) {
    exec.launch.causes = known.causes;
  }

  const Findings start;
  Findings findings;
  Execution exec;
  std::optional<Cores> cores;
};

/// Whether all the buffers that blocks store to can be shared by copies, and lie apart from the others.
bool can_share(const GlobalMemory& memory) {
  const auto addresses = [](const GlobalBuffer& of) {
    const auto start = reinterpret_cast<Int>(of.image().data());
    return Range{start, start + of.size()};
  };
  for (const GlobalBuffer& buffer : memory.buffers) {
    // Generating a page would undo the stores of another batch.
    if (buffer.backing.is_generated() && (buffer.may_be_stored_to || buffer.size() > 0)) return false;
    const auto overlaps = [&](const GlobalBuffer& other) {
      return &other != &buffer && !common(addresses(buffer), addresses(other)).empty();
    };
    if (buffer.may_be_stored_to && std::ranges::any_of(memory.buffers, overlaps)) return false;
  }
  return true;
}

class Batches {
 public:
  explicit Batches(Execution& whole)
      : whole_(whole),
        run_(whole.job.run),
        known_{whole.launch.findings, whole.launch.causes},
        claims_(whole.launch.memory.buffers.size()),
        attempts_(std::min<Int>(run_.blocks, batches_per_job * run_.jobs)),
        is_done_(attempts_.size()) {
    run_.poll = [this] { poll(); };
    if (run_.print) run_.print = [](std::string_view /*line*/) { throw Abandoned(); };
    for (int batch = 0; batch < length(attempts_); ++batch)
      journals_.emplace_back(claims_, batch, whole.launch.memory);
  }

  /// Returns whether all were accepted. If not, global memory is as it was.
  bool run() {
    guard([&] {
      for_each_index(
          length(attempts_), run_.jobs, [&](Int batch) { guard([&] { work(batch); }); },
          [&] { guard([&] { poll(); }); });
    });
    if (!is_abandoned_ && agree_on_sizes()) return true;
    for (const device::Journal& journal : journals_) journal.undo();
    if (failure_) std::rethrow_exception(failure_);
    return false;
  }

  std::vector<interp::MarkedOutput> finish(Result& result) {
    for (std::size_t batch = 0; batch < attempts_.size(); ++batch) {
      const Execution& part = attempts_[batch]->exec;
      whole_.take_reaches(part);
      for (std::size_t i = 0; i < part.launch.memory.buffers.size(); ++i) {
        GlobalBuffer& buffer = whole_.launch.memory.buffers[i];
        const GlobalBuffer& copy = part.launch.memory.buffers[i];
        buffer.grow(copy.size(), copy.backing.grid().value_or(Shape{}));
        buffer.was_stored_to |= copy.was_stored_to;
        journals_[batch].written[i].visit_all([&](Range bytes, bool) { buffer.take_over(copy, bytes); });
      }
    }
    whole_.launch.causes = known_.causes;
    // Reading a tile may add findings, and may fail.
    Attempt& first = *attempts_[0];
    first.findings = known_.findings;
    try {
      std::vector<interp::MarkedOutput> outputs = first.cores.value().read(result);
      return whole_.launch.findings = first.findings, outputs;
    } catch (const Error&) {
      whole_.launch.findings = first.findings;
      throw;
    }
  }

 private:
  template <typename Work>
  void guard(const Work& work) {
    try {
      return work();
    } catch (const Abandoned&) {
    } catch (const Error&) {
    } catch (const std::bad_alloc&) {
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    is_abandoned_ = true;
  }

  void poll() const {
    if (is_abandoned_) throw Abandoned();
    if (whole_.job.run.poll && std::this_thread::get_id() == caller_) whole_.job.run.poll();
  }

  /// Runs this batch, and then accepts all that are due.
  void work(Int batch) {
    std::unique_lock lock(mutex_);
    while (true) {
      const Knowledge known = known_;
      lock.unlock();
      attempt(batch, known);
      lock.lock();
      is_done_[batch] = true;
      while (due_ < length(attempts_) && is_done_[due_] && accept(*attempts_[due_])) ++due_;
      if (due_ == length(attempts_) || !is_done_[due_]) return;
      is_done_[batch = due_] = false;
    }
  }

  void attempt(Int batch, const Knowledge& known) {
    poll();
    device::Journal& journal = journals_[batch];
    journal.undo();
    attempts_[batch].reset();

    const Range blocks = {batch * run_.blocks / length(attempts_),
                          (batch + 1) * run_.blocks / length(attempts_)};
    Attempt& own = *(attempts_[batch] = std::make_unique<Attempt>(whole_, job_, blocks, known));
    own.exec.launch.before_access = [&](const Footprint& footprint) {
      if (is_abandoned_ || !journal.enter(footprint, own.exec.launch.memory)) throw Abandoned();
    };
    own.cores.value().run();
    if (batch > 0) own.cores.reset();
  }

  bool accept(const Attempt& attempt) {
    const device::Launch& launch = attempt.exec.launch;
    if (!known_.causes.agrees_with(launch.causes) || !known_.findings.append(attempt.start, attempt.findings))
      return false;
    known_.causes.append(launch.causes);
    // A batch counts the second runs that an earlier one would have spared it, so this errs on the safe side.
    steps_ += launch.steps();
    if (steps_ > run_.max_steps) throw Abandoned();
    return true;
  }

  /// Whether they have generated the same data, and together stay within the limit of global memory.
  [[nodiscard]] bool agree_on_sizes() const {
    Int total = 0;
    for (std::size_t i = 0; i < whole_.launch.memory.buffers.size(); ++i) {
      std::optional<Shape> grid;
      Int size = 0;
      for (const std::unique_ptr<Attempt>& attempt : attempts_) {
        const Backing& own = attempt->exec.launch.memory.buffers[i].backing;
        if (own.is_generated() && grid && own.grid() && own.grid() != grid) return false;
        if (!grid) grid = own.grid();
        size = std::max(size, own.size());
      }
      total += size;
    }
    return total <= limits::global_memory_bytes;
  }

  Execution& whole_;
  Run run_;
  const interp::Job job_ = {
      run_,           whole_.job.inputs, whole_.job.outputs, whole_.job.instruments, whole_.job.allocations,
      whole_.job.file};
  const std::thread::id caller_ = std::this_thread::get_id();
  Knowledge known_;
  device::Claims claims_;
  std::vector<std::unique_ptr<Attempt>> attempts_;  ///< The latest of each batch.
  std::vector<device::Journal> journals_;
  std::atomic<bool> is_abandoned_ = false;

  std::mutex mutex_;  ///< For `known_`, and the rest.
  std::vector<bool> is_done_;
  Int due_ = 0;
  Int steps_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<std::vector<interp::MarkedOutput>> run_in_batches(Execution& exec, Result& result) {
  const Run& run = exec.job.run;
  const bool is_followed = exec.watch || run.log || run.on_event || run.with_bounds ||
                           exec.job.instruments.observer || exec.job.instruments.on_call;
  if (run.jobs == 1 || run.blocks == 1 || is_followed || exec.launch.has_neighbours() ||
      !can_share(exec.launch.memory))
    return std::nullopt;
  std::vector<GlobalBuffer>& buffers = exec.launch.memory.buffers;
  std::optional<std::vector<interp::MarkedOutput>> outputs;
  std::exception_ptr failure;
  try {
    if (std::ranges::all_of(buffers, &GlobalBuffer::pin)) {
      if (Batches batches(exec); batches.run()) outputs = batches.finish(result);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  std::ranges::for_each(buffers, &GlobalBuffer::unpin);
  if (failure) std::rethrow_exception(failure);
  return outputs;
}

}  // namespace tilesim::api
