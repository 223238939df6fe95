module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} {
  spirv.func @f(%arg0: i32, %arg1: i32) -> i32 "None" {
    %0 = spirv.GL.SAbs %arg0 : i32
    %1 = spirv.GL.SAbs %arg1 : i32
    %2 = spirv.UMod %0, %1 : i32
    %3 = spirv.IEqual %arg0, %0 : i32
    %4 = spirv.SNegate %2 : i32
    %5 = spirv.Select %3, %2, %4 : i1, i32
    spirv.ReturnValue %5 : i32
  }
}

