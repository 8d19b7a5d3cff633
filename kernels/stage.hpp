/// @file
/// How a stage declares itself, so that adding one takes one file and no list.
#pragma once

#include <functional>
#include <initializer_list>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/card.hpp"
#include "kernels/status.hpp"

namespace tilebook {

/// Some stages of an op, such as `{"09_tma", "08_cp_async"}`.
using StageNames = std::initializer_list<std::string_view>;

/// One rung of an op's ladder. Defining a `Stage` at namespace scope registers it under the name
/// of its file.
/// @tparam OpArguments the op's argument struct.
/// @tparam Limits the op's limits, with a member `Status admit(const Arguments&) const`.
template <class OpArguments, class Limits>
class Stage {
 public:
  /// What a call of the op is made of.
  using Arguments = OpArguments;

  /// One way to run a stage, for `./tilebook tune` to try.
  struct Configuration {
    std::string name;  ///< Its settings, such as `tile=128x256,slots=4`.
    std::function<Status(const Arguments&, cudaStream_t)> launch;  ///< Queues the stage with them.
  };

  /// What a stage says about itself.
  struct Declaration {
    std::string_view title{};   ///< Its one idea, in a few words.
    std::string_view parent{};  ///< The stage that it improves on, if any.
    bool slow = false;          ///< Whether to spare it the large shapes.
    bool unfused = false;       ///< Whether it rounds between steps, and so is allowed more error.
    bool synchronises = false;  ///< Whether it waits for the card, and so cannot be captured.
    Limits limits{};            ///< The arguments that it takes.
    Status (*launch)(const Arguments&, cudaStream_t) = nullptr;  ///< Queues its kernels.
    std::vector<Configuration> (*configurations)() = nullptr;  ///< All of them, if it can be tuned.
  };

  /// Registers the stage that `file` defines.
  explicit Stage(const Declaration& declaration,
                 std::string_view file = std::source_location::current().file_name()) noexcept
      : declaration_(declaration), name_(file), next_(first_) {
    name_.remove_prefix(name_.rfind('/') + 1);
    name_.remove_suffix(name_.size() - name_.rfind('.'));
    while (!name_.ends_with(architecture_->suffix)) ++architecture_;
    name_.remove_suffix(architecture_->suffix.size());
    first_ = this;
  }

  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// The head of the op's list of stages, which is in no particular order.
  static const Stage* first() { return first_; }

  /// The next stage in that list, or null.
  [[nodiscard]] const Stage* next() const { return next_; }

  /// The stage called `name`, or null.
  static const Stage* find(std::string_view name) {
    const Stage* stage = first_;
    while (stage != nullptr && stage->name_ != name) stage = stage->next_;
    return stage;
  }

  /// Succeeds if `arguments` are valid for the op, or else names what is wrong with them.
  static Status admit_any(const Arguments& arguments) { return Limits{}.admit(arguments); }

  /// Queues the first of the stages called `names` that `card` runs and that takes `arguments`.
  static Status launch_first_fit(StageNames names, const Card& card, const Arguments& arguments,
                                 cudaStream_t stream) {
    const Stage* stage =
        first_of(names, card, [&](const Limits& limits) { return limits.admit(arguments); });
    if (stage == nullptr) return cudaErrorNoKernelImageForDevice;
    return stage->declaration_.launch(arguments, stream);
  }

  /// For an op with a workspace, the first of those stages whose `limits.admit_layout()` passes, or
  /// null. The workspace has no say: one that is too small gets an error, and not a slower stage.
  static const Stage* first_for_layout(StageNames names, const Card& card,
                                       const Arguments& arguments) {
    return first_of(names, card,
                    [&](const Limits& limits) { return limits.admit_layout(arguments); });
  }

  /// The file's name without its suffixes, such as `09_tma`.
  [[nodiscard]] std::string_view name() const { return name_; }

  /// The cards that run it.
  [[nodiscard]] const Architecture& architecture() const { return *architecture_; }

  /// What it declared.
  [[nodiscard]] const Declaration& declaration() const { return declaration_; }

  /// Queues the stage on `stream`, or says which of its limits `arguments` break.
  Status launch(const Arguments& arguments, cudaStream_t stream) const {
    const Status admitted = declaration_.limits.admit(arguments);
    return admitted.ok() ? declaration_.launch(arguments, stream) : admitted;
  }

 private:
  static const Stage* first_of(StageNames names, const Card& card, auto admit) {
    for (const std::string_view name : names) {
      const Stage* stage = find(name);
      if (stage != nullptr && stage->architecture().includes(card.capability) &&
          admit(stage->declaration_.limits).ok())
        return stage;
    }
    return nullptr;
  }

  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): null is a constant.
  inline static const Stage* first_ = nullptr;
  Declaration declaration_;
  std::string_view name_;
  const Architecture* architecture_ = kArchitectures;
  const Stage* next_;
};

}  // namespace tilebook
