// The structures in which this version of CUPTI writes its records.

#pragma once

#include <cupti.h>

#if CUDA_VERSION >= 13020
using NewestKernel = CUpti_ActivityKernel11;
using NewestCopy = CUpti_ActivityMemcpy6;
#else
using NewestKernel = CUpti_ActivityKernel9;
using NewestCopy = CUpti_ActivityMemcpy5;
#endif
using NewestFill = CUpti_ActivityMemset4;
using NewestPeerCopy = CUpti_ActivityMemcpyPtoP4;
