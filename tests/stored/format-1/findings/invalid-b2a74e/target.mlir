"builtin.module"() ({
  "spirv.func"() <{function_control = #spirv.function_control<None>, function_type = (i1, i1) -> i1, sym_name = "f"}> ({
  ^bb0(%arg0: i1, %arg1: i1):
    %0 = "spirv.GL.SAbs"(%arg0) : (i1) -> i1
    %1 = "spirv.GL.SAbs"(%arg1) : (i1) -> i1
    %2 = "spirv.UMod"(%0, %1) : (i1, i1) -> i1
    %3 = "spirv.IEqual"(%arg0, %0) : (i1, i1) -> i1
    %4 = "spirv.SNegate"(%2) : (i1) -> i1
    %5 = "spirv.Select"(%3, %2, %4) : (i1, i1, i1) -> i1
    "spirv.ReturnValue"(%5) : (i1) -> ()
  }) : () -> ()
}) {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} : () -> ()

