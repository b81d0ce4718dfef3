// Lends CUPTI the buffers in which it writes its records, and reads them when they come back.
//
// CUPTI puts a record into a buffer during the call that launches the work, and gives the buffer back only
// when all its work has finished. So the buffers that are still out tell which launches may be running, and
// the tracer never has to wait in CUDA.

#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "cuda/work.h"

namespace gpu_tracer::cuda {

// From the entry of a call to its exit, or the time in which CUPTI may have written to a buffer.
struct Period {
  uint64_t fromNs;
  uint64_t untilNs;
};

// What has come back since the last flush.
struct Delivery {
  // Whether every record of a call has come back, if it has any.
  bool isComplete(Period call) const;

  std::vector<Work> work;
  // How many records CUPTI could not write.
  uint64_t dropped = 0;
  // Another profiler has had CUPTI take its buffers instead.
  bool takenOver = false;
  uint64_t flushedAtNs = 0;
  // Those of the buffers that are still out, oldest first.
  std::vector<Period> lent;
};

// Owned by the Profiler. Any thread.
class ActivityBuffers {
 public:
  ActivityBuffers(ProcessState& process, const Cupti& cupti) : cupti_(cupti), reader_(process) {}

  // These two serve CUPTI's callbacks. lend() leaves `size` at 0 if there is no memory.
  void lend(uint8_t*& buffer, size_t& size, size_t& maxRecords);
  void takeBack(uint8_t* buffer, size_t usedSize);
  // Work has been launched, so CUPTI has written a record.
  void noteLaunch();
  // Whether a flush could bring anything.
  bool hasRecords();
  bool isTakenOver() const { return takenOver_; }

  // Asks for the buffers whose work has finished, or with `forced` for all. It never waits for the GPU.
  void flush(bool forced, Delivery& delivery);

 private:
  struct Loan {
    uint8_t* buffer;
    uint64_t thread;
    Period written;
  };

  bool mayLendSmall();

  const Cupti& cupti_;

  std::mutex mutex_;
  // By number, and so oldest first.
  std::map<uint64_t, Loan> loans_;
  uint64_t lastLoan_ = 0;
  // By thread: the number of its latest loan, if that is still out.
  std::map<uint64_t, uint64_t> latestLoans_;
  // When the time that small buffers have cost will have been earned.
  uint64_t smallPaidUntilNs_ = 0;
  std::atomic<uint64_t> launchesSinceLoan_{0};
  std::atomic<bool> takenOver_{false};

  // Taken before `mutex_`, which launching threads need and which is therefore held only briefly.
  std::mutex readMutex_;
  WorkReader reader_;
  std::vector<Work> work_;
};

}  // namespace gpu_tracer::cuda
