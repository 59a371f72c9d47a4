// The top level of a trace: aliases, modules, functions and bare statements.
#include <algorithm>

#include "base/limits.hpp"
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

std::optional<CoreType> kind_in(const Attributes& attributes) {
  const std::string* kind = find(attributes, "pto.kernel_kind");
  return kind == nullptr ? std::nullopt : std::optional(*kind == "cube" ? CoreType::cube : CoreType::vector);
}

class ModuleParser {
 public:
  ModuleParser(const Source& source, const IsInstruction& is_instruction)
      : in_(source),
        types_(in_),
        is_instruction_(is_instruction),
        bare_parser_(in_, types_, bare_, is_instruction, true) {}

  Module file() {
    while (!in_.at_end()) item();
    if (!bare_.body.ops.empty()) {
      bare_.name = "main";
      bare_.where = bare_.body.ops.front().where;
      bare_.has_body = true;
      bare_.is_entry = bare_.is_bare = true;
      module_.functions.push_back(std::move(bare_));
    }
    return std::move(module_);
  }

 private:
  void item() {
    if (in_.at("!") || in_.at("#")) return types_.alias();
    // The resources of a file, between {-# and #-}, hold nothing that a kernel could use.
    if (in_.at("{-#")) return in_.skip_past("#-}");
    if (in_.accept_word("module") || in_.accept_word("builtin.module")) return custom_module();
    if (in_.accept("\"builtin.module\"")) return generic_module();
    if (in_.peek_word() == "func.func") return custom_function();
    if (in_.at("\"func.func\"")) return generic_function();
    bare_parser_.statement(bare_.body);
  }

  void custom_module() {
    Attributes attributes;
    if (in_.at("@")) in_.name('@');
    if (in_.accept_word("attributes")) types_.optional_dictionary(attributes);
    const std::size_t first = module_body();
    finish_module(first, attributes);
  }

  void generic_module() {
    Attributes attributes;
    std::size_t first = 0;
    generic_shell(attributes, [&] { first = module_body(); });
    finish_module(first, attributes);
  }

  /// Returns the index of the module's first function.
  std::size_t module_body() {
    const Scanner::Nested nested(in_);
    const std::size_t first = module_.functions.size();
    in_.expect("{");
    while (!in_.accept("}")) {
      if (in_.at_end()) in_.expected("'}'");
      item();
    }
    return first;
  }

  void finish_module(std::size_t first, const Attributes& attributes) {
    types_.optional_location();
    const std::string* arch = find(attributes, "pto.target_arch");
    const std::string* device = find(attributes, "pto.device-spec");
    const bool a5_device =
        device != nullptr && (device->starts_with("Ascend950") || device->starts_with("Ascend910_95"));
    const auto adopt = [&](Function& function) {
      if (!function.kind) function.kind = kind_in(attributes);
      if (a5_device) function.target = "a5";
      if (function.target.empty() && arch != nullptr) function.target = arch->substr(0, 64);
    };
    std::for_each(module_.functions.begin() + static_cast<long>(first), module_.functions.end(), adopt);
    if (!bare_.body.ops.empty()) adopt(bare_);
  }

  void custom_function() {
    Function function;
    function.where = in_.where();
    in_.expect("func.func");
    function.is_private = in_.accept_word("private") || in_.accept_word("nested");
    in_.accept_word("public");
    function.name = in_.name('@');
    FunctionParser parser(in_, types_, function, is_instruction_, false);
    std::vector<Value> arguments = parser.argument_list();
    if (in_.accept("->")) in_.at("(") ? in_.skip() : static_cast<void>(types_.type());
    Attributes attributes;
    if (in_.accept_word("attributes")) types_.optional_dictionary(attributes);
    function.has_body = in_.at("{");
    if (function.has_body) function.body = parser.region(std::move(arguments));
    finish_function(std::move(function), attributes);
  }

  void generic_function() {
    Function function;
    function.where = in_.where();
    in_.string();
    Attributes attributes;
    generic_shell(attributes, [&] {
      function.body = FunctionParser(in_, types_, function, is_instruction_, false).region();
    });
    const std::string* name = find(attributes, "sym_name");
    if (name == nullptr) fail(Id::syntax, "this function has no sym_name", {}, function.where);
    const std::string* visibility = find(attributes, "sym_visibility");
    function.name = *name;
    function.is_private = visibility != nullptr && *visibility != "public";
    function.has_body = !function.body.ops.empty();
    finish_function(std::move(function), attributes);
  }

  void finish_function(Function function, const Attributes& attributes) {
    types_.optional_location();
    for (const std::string_view marker : {"pto.entry", "pto.kernel", "pto.aicore", "hacc.entry"}) {
      function.is_entry |= find(attributes, marker) != nullptr;
    }
    function.kind = kind_in(attributes);
    module_.functions.push_back(std::move(function));
  }

  /// `() <{properties}> (BODY) {attributes} : () -> ()`.
  template <typename Body>
  void generic_shell(Attributes& attributes, const Body& body) {
    const auto expect_all = [&](std::initializer_list<std::string_view> tokens) {
      for (const std::string_view token : tokens) in_.expect(token);
    };
    expect_all({"(", ")"});
    if (in_.accept("<")) {
      types_.optional_dictionary(attributes);
      in_.expect(">");
    }
    in_.expect("(");
    body();
    in_.expect(")");
    types_.optional_dictionary(attributes);
    expect_all({":", "(", ")", "->", "(", ")"});
  }

  Scanner in_;
  TypeParser types_;
  const IsInstruction& is_instruction_;
  Module module_;
  Function bare_;
  FunctionParser bare_parser_;
};

}  // namespace

Module parse(const Source& source, const IsInstruction& is_instruction) {
  return source.locating([&] {
    require(length(source.text()) <= limits::text_file_bytes, Id::limit,
            "this trace passes the limit of {} MiB", limits::text_file_bytes / limits::mib);
    return ModuleParser(source, is_instruction).file();
  });
}

}  // namespace tilesim::ir
