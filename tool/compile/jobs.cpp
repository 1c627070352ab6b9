#include "compile/jobs.hpp"

#include <algorithm>
#include <chrono>

#include "cache/entry.hpp"
#include "compile/front_end.hpp"
#include "compile/module_cache.hpp"
#include "platform/crash.hpp"
#include "platform/parallel.hpp"

namespace shadergen::tool {
namespace {

// One way in which a text has compiled. It holds again wherever its includes give the same texts.
struct CacheEntry {
  struct Included {
    IncludeRequest request;
    Hash text;

    template <typename Archive>
    void serialize(Archive& archive) {
      archive(request.from, request.name, request.quoted, text);
    }
  };
  struct ModuleKey {
    std::string entry;
    Hash key;

    template <typename Archive>
    void serialize(Archive& archive) {
      archive(entry, key);
    }
  };

  std::vector<Included> includes;
  std::vector<ModuleKey> modules;
  Diagnostics warnings;
  float seconds = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(includes, modules, warnings, seconds);
  }
};

// The jobs that have one text and one set of options.
struct IdenticalJobs {
  std::mutex mutex;
  bool loaded = false;
  bool grown = false;
  size_t jobs = 0;
  size_t finished = 0;
  std::vector<std::shared_ptr<const CacheEntry>> entries;  // newest first
};

// Enough for the headers of a few branches that share a cache.
constexpr size_t kSpareEntries = 7;

// Debug information also holds the templates' names, text and lines.
Hash fingerprint(const Expansion& text, const CompileOptions& options) {
  if (!options.debug) return text.hash;
  std::string origins;
  std::vector<const Source*> sources;
  for (const Expansion::Origin& origin : text.origins) {
    const auto index = std::ranges::find(sources, origin.from.source) - sources.begin();
    if (static_cast<size_t>(index) == sources.size()) {
      const Source& source = *sources.emplace_back(origin.from.source);
      origins += path_text(fs::path(source.path).filename()) + hash(source.text).hex();
    }
    origins += fmt::format(" {} {} {}", origin.start, index, origin.from.offset);
  }
  return combine(text.hash, hash(origins));
}

Hash source_key(const Job& job) {
  const std::string_view language = job.owner->language == Language::wgsl ? "wgsl " : "glsl ";
  return combine(hash(std::string(language) + job.options.text()),
                 fingerprint(*job.text, job.options));
}

float seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<float>(std::chrono::steady_clock::now() - start).count();
}

class JobCompiler {
 public:
  JobCompiler(Cache& cache, const Project& project)
      : cache_(cache), project_(project), modules_(cache) {}

  JobResult run(const Job& job, Hash key, IdenticalJobs& group) {
    const VariantScope blame(job.owner->source->path, job.variant->name);
    IncludeTracker units(job, project_);
    JobResult result;
    std::shared_ptr<const CacheEntry> made;
    const auto entries = entries_of(key, group);
    const auto holds = [&](const auto& entry) {
      return includes_match(job, *entry, units) && adopt(job, *entry, units, result);
    };
    try {
      if (std::ranges::none_of(entries, holds)) made = compile(job, units, result);
    } catch (const Error& error) {
      for (const Diagnostic& fault : error.diagnostics()) {
        result.diagnostics.push_back(in_template(fault, units.units()));
      }
    }
    result.units = units.units();
    record(key, group, std::move(made));
    return result;
  }

 private:
  std::vector<std::shared_ptr<const CacheEntry>> entries_of(Hash key, IdenticalJobs& group) const {
    const std::lock_guard lock(group.mutex);
    if (!std::exchange(group.loaded, true)) {
      if (auto stored = get_entry<std::vector<CacheEntry>>(cache_, key)) {
        for (CacheEntry& one : *stored) {
          group.entries.push_back(std::make_shared<const CacheEntry>(std::move(one)));
        }
      }
    }
    return group.entries;
  }

  void record(Hash key, IdenticalJobs& group, std::shared_ptr<const CacheEntry> made) const {
    const std::lock_guard lock(group.mutex);
    group.grown |= made != nullptr;
    if (made) group.entries.insert(group.entries.begin(), std::move(made));
    if (++group.finished < group.jobs || !group.grown) return;
    std::vector<CacheEntry> kept;
    for (const auto& one : group.entries) {
      if (kept.size() < group.jobs + kSpareEntries) kept.push_back(*one);
    }
    put_entry(cache_, key, kept);
  }

  static bool includes_match(const Job& job, const CacheEntry& entry, IncludeTracker& units) {
    units.restart();
    try {
      return std::ranges::all_of(entry.includes, [&](const CacheEntry::Included& included) {
        return fingerprint(*units.include(included.request).text, job.options) == included.text;
      });
    } catch (const Error&) {
      return false;
    }
  }

  // False if a module has left the cache.
  bool adopt(const Job& job, const CacheEntry& entry, const IncludeTracker& units,
             JobResult& result) {
    std::vector<ModulePtr> modules;
    Diagnostics warnings = entry.warnings;
    for (const PlannedKernel& kernel : job.kernels) {
      const auto module = std::ranges::find_if(entry.modules, [&](const auto& candidate) {
        return kernel.entry.empty() || candidate.entry == kernel.entry;
      });
      if (module == entry.modules.end()) return false;
      const auto finished = modules_.find(module->key);
      if (!finished) return false;
      modules.push_back(finished->module);
      if (!finished->warning.empty())
        warnings.push_back({Severity::warning, {}, finished->warning});
    }
    for (Diagnostic& warning : warnings) {
      result.diagnostics.push_back(in_template(std::move(warning), units.units()));
    }
    result.modules = std::move(modules);
    result.seconds = entry.seconds;
    return true;
  }

  // Nothing if the quick way gives no valid module. The pruned text has a key of its own, so an
  // edit to a branch compiles only the variants that take it.
  std::optional<CacheEntry> compile_quickly(const Job& job, IncludeTracker& units,
                                            CacheUse& cache_use) {
    const auto start = std::chrono::steady_clock::now();
    const std::optional<PrunedText> pruned = pruned_text(job, units, pruner_);
    if (!pruned) return std::nullopt;
    const Hash text_key = combine(hash("pruned " + job.options.text()), hash(pruned->text));
    auto known = get_entry<CacheEntry>(cache_, text_key);
    if (known && modules_.find(known->modules.at(0).key)) return known;
    cache_use = CacheUse::module_hit;
    const Words spirv = pruner_.compile(*pruned, job.options);
    if (spirv.empty()) return std::nullopt;
    const Hash key = ModuleCache::key_of(spirv, {}, job.options);
    if (!modules_.finish(key, spirv, {}, job.options, cache_use).module) return std::nullopt;
    CacheEntry made{.modules = {{"", key}}, .seconds = seconds_since(start)};
    put_entry(cache_, text_key, made);
    return made;
  }

  // If the job fails, it has no modules, and its errors are among the warnings.
  CacheEntry compile_whole(const Job& job, IncludeTracker& units, CacheUse& cache_use) {
    const auto start = std::chrono::steady_clock::now();
    cache_use = std::max(cache_use, CacheUse::module_hit);
    FrontEndResult compiled = run_front_end(job, job.options, units);
    CacheEntry made{.warnings = std::move(compiled.diagnostics)};
    for (const auto& [entry, spirv, facts] : compiled.modules) {
      const Hash key = ModuleCache::key_of(spirv, facts, job.options);
      made.modules.push_back({entry, key});
      if (modules_.finish(key, spirv, facts, job.options, cache_use).module) continue;
      made.warnings.push_back(explain_invalid(job, units));
      made.modules.clear();
      break;
    }
    made.seconds = seconds_since(start);
    return made;
  }

  // Null if the job fails.
  std::shared_ptr<const CacheEntry> compile(const Job& job, IncludeTracker& units,
                                            JobResult& result) {
    std::optional<CacheEntry> quick = compile_quickly(job, units, result.cache_use);
    CacheEntry made = quick ? *std::move(quick) : compile_whole(job, units, result.cache_use);
    if (made.modules.empty()) {
      for (Diagnostic& message : made.warnings) {
        result.diagnostics.push_back(in_template(std::move(message), units.units()));
      }
      return nullptr;
    }
    for (const SourceUnit& unit : std::span(units.units()).subspan(1)) {
      made.includes.push_back({unit.request, fingerprint(*unit.text, job.options)});
    }
    if (!adopt(job, made, units, result)) fail(Location{}, "an entry point gave no module");
    return std::make_shared<const CacheEntry>(std::move(made));
  }

  Cache& cache_;
  const Project& project_;
  ModuleCache modules_;
  GlslPruner pruner_;
};

}  // namespace

std::vector<JobResult> compile_jobs(const Plan& plan, Cache& cache, const Request& request,
                                    const std::unordered_set<Hash>& likely_cached) {
  const std::vector<Job>& jobs = plan.jobs;
  struct Task {
    size_t job;
    Hash key;
    IdenticalJobs* group;
    std::tuple<bool, bool, ptrdiff_t> rank;
  };
  std::unordered_map<Hash, IdenticalJobs> groups;
  std::vector<Task> tasks;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!jobs[i].text || jobs[i].kernels.empty()) continue;
    const Hash key = source_key(jobs[i]);
    IdenticalJobs& group = groups[key];
    // An identical job goes last, when it can take the first one's result; long texts go first.
    tasks.push_back({i,
                     key,
                     &group,
                     {group.jobs++ > 0, likely_cached.contains(jobs[i].text->hash),
                      -std::ssize(jobs[i].text->output.text)}});
  }
  std::ranges::stable_sort(tasks, {}, &Task::rank);

  std::vector<JobResult> results(jobs.size());
  JobCompiler compiler(cache, plan.project);
  std::mutex progress_mutex;
  size_t done = 0;
  parallel_for(tasks.size(), request.jobs, [&](size_t i) {
    const Job& job = jobs[tasks[i].job];
    results[tasks[i].job] = compiler.run(job, tasks[i].key, *tasks[i].group);
    if (!request.progress) return;
    const std::lock_guard lock(progress_mutex);
    request.progress(++done, tasks.size(), job.variant->name);
  });
  return results;
}

}  // namespace shadergen::tool
