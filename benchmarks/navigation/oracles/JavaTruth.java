import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/** Prints what javac knows of the calls in the files that standard input names, as rows with tabs between cells. */
public class JavaTruth {
    static final PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
    static final Map<Element, String> places = new HashMap<>();
    static JavacTask task;
    static Trees trees;

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> paths = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", arguments[0]);
        task = (JavacTask) compiler.getTask(null, files, problem -> {}, options, null, files.getJavaFileObjectsFromStrings(paths));
        trees = Trees.instance(task);
        var units = task.parse();
        task.analyze();
        for (CompilationUnitTree unit : units) new Definitions(unit).scan(unit, null);
        for (CompilationUnitTree unit : units) new Calls(unit).scan(unit, null);
        places.forEach((element, place) -> {
            String name = (element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element).getSimpleName().toString();
            String kind = element instanceof TypeElement ? "class" : element.getKind().name().toLowerCase();
            out.println(String.join("\t", "definition", place, name, kind, String.join("\t", overridden(element))));
        });
        out.flush();
    }

    /** A constructor that is not written stands for its class, and a record's accessor for its component. */
    static String id(Element element) {
        if (places.containsKey(element)) return places.get(element);
        Element owner = element.getEnclosingElement();
        if (element.getKind() == ElementKind.CONSTRUCTOR && places.containsKey(owner)) return places.get(owner);
        if (places.containsKey(owner)) return components.getOrDefault(List.of(owner, element.getSimpleName()), "foreign:" + element);
        return "foreign:" + owner + "." + element;
    }

    static final Map<List<Object>, String> components = new HashMap<>();

    static Set<String> overridden(Element element) {
        Set<String> found = new TreeSet<>();
        if (element.getKind() != ElementKind.METHOD) return found;
        TypeElement owner = (TypeElement) element.getEnclosingElement();
        Deque<TypeMirror> above = new ArrayDeque<>(task.getTypes().directSupertypes(owner.asType()));
        while (!above.isEmpty()) {
            TypeMirror type = above.pop();
            if (type.getKind() != TypeKind.DECLARED) continue;
            above.addAll(task.getTypes().directSupertypes(type));
            for (var other : ElementFilter.methodsIn(task.getTypes().asElement(type).getEnclosedElements())) {
                if (task.getElements().overrides((ExecutableElement) element, other, owner)) found.add(id(other));
            }
        }
        return found;
    }

    abstract static class UnitScanner extends TreePathScanner<Void, Void> {
        final CompilationUnitTree unit;
        final String text;

        UnitScanner(CompilationUnitTree unit) throws IOException {
            this.unit = unit;
            text = unit.getSourceFile().getCharContent(true).toString();
        }

        /** Below zero for a tree that the compiler made up. */
        int end(Tree tree) {
            return tree == null ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
        }

        int start(Tree tree) {
            return (int) trees.getSourcePositions().getStartPosition(unit, tree);
        }

        String place(int offset) {
            return Path.of(unit.getSourceFile().getName()) + ":" + unit.getLineMap().getLineNumber(offset);
        }
    }

    static class Definitions extends UnitScanner {
        Definitions(CompilationUnitTree unit) throws IOException {
            super(unit);
        }

        /** The tree API gives no position for a name, so it is sought in the text after the modifiers. */
        void add(Tree tree, Name name, int from) {
            Element element = trees.getElement(getCurrentPath());
            Matcher found = Pattern.compile("(?<![\\w$@])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
            if (element != null && !name.isEmpty() && end(tree) >= 0 && found.find(Math.max(from, start(tree)))) {
                places.put(element, place(found.start()));
            }
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            add(tree, tree.getSimpleName(), end(tree.getModifiers()));
            for (Tree member : tree.getMembers()) {
                if (tree.getKind() == Tree.Kind.RECORD && member instanceof VariableTree field) {
                    int offset = text.indexOf(field.getName().toString(), Math.max(start(field), end(field.getType())));
                    components.put(Arrays.asList(trees.getElement(getCurrentPath()), field.getName()), place(offset));
                }
            }
            return super.visitClass(tree, unused);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void unused) {
            Name owner = ((ClassTree) getCurrentPath().getParentPath().getLeaf()).getSimpleName();
            add(tree, tree.getReturnType() == null ? owner : tree.getName(), Math.max(end(tree.getModifiers()), end(tree.getReturnType())));
            return super.visitMethod(tree, unused);
        }
    }

    static class Calls extends UnitScanner {
        Calls(CompilationUnitTree unit) throws IOException {
            super(unit);
        }

        /** With an argument of an unknown type, javac takes any overload, so such a call counts as unresolved. */
        void add(Tree written, Element target, List<? extends ExpressionTree> arguments) {
            while (written instanceof ParameterizedTypeTree generic) written = generic.getType();
            if (end(written) < 0) return;
            Name name = written instanceof MemberSelectTree member ? member.getIdentifier()
                : written instanceof IdentifierTree plain ? plain.getName() : null;
            if (name == null || !text.startsWith(name.toString(), end(written) - name.length())) return;
            boolean isResolved = target instanceof ExecutableElement && arguments.stream()
                .map(argument -> trees.getTypeMirror(new TreePath(getCurrentPath(), argument)))
                .noneMatch(type -> type != null && type.getKind() == TypeKind.ERROR);
            out.println(String.join("\t", "call", place(end(written) - 1), name, isResolved ? id(target) : ""));
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
            add(tree.getMethodSelect(), trees.getElement(new TreePath(getCurrentPath(), tree.getMethodSelect())), tree.getArguments());
            return super.visitMethodInvocation(tree, unused);
        }

        @Override
        public Void visitNewClass(NewClassTree tree, Void unused) {
            Element target = trees.getElement(getCurrentPath());
            if (tree.getClassBody() != null) {
                // An anonymous class has a made-up constructor, whose one statement calls the real one.
                target = trees.getTree(target) instanceof MethodTree madeUp ? calledBy(madeUp) : null;
            }
            add(tree.getIdentifier(), target, tree.getArguments());
            return super.visitNewClass(tree, unused);
        }

        Element calledBy(MethodTree constructor) {
            var statement = (ExpressionStatementTree) constructor.getBody().getStatements().get(0);
            Element called = trees.getElement(new TreePath(getCurrentPath(), statement.getExpression()));
            return called == null || called.getEnclosingElement().toString().equals("java.lang.Object") ? null : called;
        }
    }
}
