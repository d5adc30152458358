// Lists the processors and features of a triple's back end, each with the features that it implies directly.
// `generate.py` builds it against each version of LLVM, without access control, since no tool prints these.
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#if LLVM_VERSION_MAJOR >= 14
#include <llvm/MC/TargetRegistry.h>
#else
#include <llvm/Support/TargetRegistry.h>
#endif

#include <cstdio>

#if LLVM_VERSION_MAJOR >= 9
#define IMPLIES(row, feature) (row).Implies.getAsBitset().test((feature).Value)
#define HAS IMPLIES
#else
#define IMPLIES(row, feature) ((row).Implies & (feature).Value).any()
#define HAS(row, feature) ((row).Value & (feature).Value).any()
#endif

int main(int, char **arguments) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
#if LLVM_VERSION_MAJOR >= 22
  llvm::Triple triple(arguments[1]);
#else
  std::string triple(arguments[1]);
#endif
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) return 0;
  const llvm::MCSubtargetInfo *info = target->createMCSubtargetInfo(triple, "", "");
  for (const auto &processor : info->ProcDesc) {
    printf("\n%s", processor.Key);
    for (const auto &feature : info->ProcFeatures)
      if (HAS(processor, feature)) printf(" %s", feature.Key);
  }
  for (const auto &parent : info->ProcFeatures) {
    printf("\n+%s", parent.Key);
    for (const auto &feature : info->ProcFeatures)
      if (IMPLIES(parent, feature)) printf(" %s", feature.Key);
  }
}
