// PlainLambdas OUT joins the class path into one whose lambdas are not serializable. The JVM's cache keeps only such
// lambdas ready to call, and every compile would make the classes of the others anew.
import java.lang.classfile.*;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.*;

static final ClassFile CLASSES = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
    ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader()).cached()));
static final DirectMethodHandleDesc METAFACTORY = ConstantDescs.ofCallsiteBootstrap(
    ClassDesc.of("java.lang.invoke.LambdaMetafactory"), "metafactory", ConstantDescs.CD_CallSite,
    ConstantDescs.CD_MethodType, ConstantDescs.CD_MethodHandle, ConstantDescs.CD_MethodType);

void main(String[] args) throws Exception {
    var names = new HashSet<String>();
    try (var out = new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(args[0])))) {
        out.setLevel(0);
        for (String path : System.getProperty("java.class.path").split(":")) {
            try (var jar = new ZipFile(path)) {
                for (var entry : Collections.list(jar.entries())) {
                    if (!names.add(entry.getName())) continue;
                    byte[] bytes = jar.getInputStream(entry).readAllBytes();
                    out.putNextEntry(new ZipEntry(entry.getName()));
                    out.write(entry.getName().endsWith(".class") ? rewritten(bytes) : bytes);
                }
            }
        }
    }
}

byte[] rewritten(byte[] bytes) {
    var model = CLASSES.parse(bytes);
    if (model.constantPool().bootstrapMethodCount() == 0) return bytes;
    return CLASSES.transformClass(model, ClassTransform.transformingMethodBodies((code, element) -> {
        if (element instanceof InvokeDynamicInstruction call && isOnlySerializable(call))
            code.invokedynamic(DynamicCallSiteDesc.of(METAFACTORY, call.name().stringValue(), call.typeSymbol(),
                call.bootstrapArgs().subList(0, 3).toArray(ConstantDesc[]::new)));
        else
            code.with(element);
    }));
}

/** Scala 3 also asks for a bridge, which nothing can call if the interface is one of the library's functions. */
boolean isOnlySerializable(InvokeDynamicInstruction call) {
    if (!call.bootstrapMethod().methodName().equals("altMetafactory")) return false;
    return call.bootstrapArgs().get(3).equals(LambdaMetafactory.FLAG_SERIALIZABLE)
        || call.typeSymbol().returnType().descriptorString().matches("Lscala/(Function|runtime/).*");
}
