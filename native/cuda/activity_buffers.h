// Lends CUPTI the buffers in which it writes its records, and reads them.
//
// CUPTI puts a record into a buffer during the call that launches the work, and gives the buffer back only
// when all its work has finished. So the buffers that are still out tell which launches may be running, and
// the tracer never has to wait in CUDA. Each flush also fills in the records before the first whose work
// still runs, and those are read without waiting for their buffer.

#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "cuda/guest_records.h"
#include "cuda/work.h"

namespace gpu_tracer::cuda {

// From the entry of a call to its exit, or the time in which CUPTI may have written to a buffer.
struct Period {
  uint64_t fromNs;
  uint64_t untilNs;
};

// What has been read since the last flush.
struct Delivery {
  // A buffer that is still out.
  struct Unread {
    Period written;
    // That of its first record which has not been read; 0 if that is unknown.
    uint32_t correlation;
  };

  // Whether every record that was written in that time has been read.
  bool isComplete(Period period) const;

  std::vector<WorkRecord> records;
  // How many records CUPTI could not write.
  uint64_t dropped = 0;
  // Another profiler has had CUPTI take its buffers instead.
  bool takenOver = false;
  // A guest has forced a flush, which leaves the work that still runs without times.
  bool cutShort = false;
  // The flush's start and end.
  Period flush{};
  // By the start of their periods.
  std::vector<Unread> unread;
};

// Owned by the Profiler. Any thread.
class ActivityBuffers {
 public:
  ActivityBuffers(ProcessState& process, const Cupti& cupti, GuestRecords& guest)
      : cupti_(cupti), guest_(guest), reader_(process) {}

  // These two serve CUPTI's callbacks. lend() leaves `size` at 0 if there is no memory.
  void lend(uint8_t*& buffer, size_t& size, size_t& maxRecords);
  void takeBack(uint8_t* buffer, size_t usedSize);
  // Work has been launched for which CUPTI surely writes a record.
  void noteRecord();
  // Whether a flush could bring anything.
  bool hasRecords();
  bool isTakenOver() const { return takenOver_; }
  // The work of later launches is only a guest's. UINT32_MAX undoes this.
  void keepOnlyUpTo(uint32_t correlation) { lastKept_ = correlation; }
  // CUPTI is not called any more.
  void stop() { isStopped_ = true; }

  // Asks for the work that has finished, or with `forced` for all. It never waits for the GPU.
  void flush(bool forced, Delivery& delivery);
  // What it reads waits for the next flush().
  Result flushForGuest(uint32_t flags);

 private:
  struct Loan {
    uint8_t* buffer;
    uint64_t thread;
    Period written;
    // These two belong to `readMutex_`.
    size_t readSize = 0;
    uint32_t unreadCorrelation = 0;
  };

  // Call these with `readMutex_` held.
  void readLent();
  void readFinished(Loan& loan);
  void read(const RecordKind* record);
  size_t sizeOf(RecordKind kind);

  const Cupti& cupti_;
  GuestRecords& guest_;

  std::mutex mutex_;
  // By number, and so oldest first. One is removed only with both locks held.
  std::map<uint64_t, Loan> loans_;
  uint64_t lastLoan_ = 0;
  // By thread: the number of its latest loan, if that is still out.
  std::map<uint64_t, uint64_t> latestLoans_;
  std::atomic<uint64_t> recordsSinceLoan_{0};
  std::atomic<uint32_t> lastKept_{UINT32_MAX};
  std::atomic<bool> takenOver_{false};
  std::atomic<bool> cutShort_{false};
  std::atomic<bool> isStopped_{false};

  // Taken before `mutex_`, which launching threads need and which is therefore held only briefly.
  std::mutex readMutex_;
  WorkReader reader_;
  std::vector<WorkRecord> records_;
  std::map<RecordKind, size_t> sizes_;
};

}  // namespace gpu_tracer::cuda
