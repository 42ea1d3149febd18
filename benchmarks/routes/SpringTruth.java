import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.web.context.support.StaticWebApplicationContext;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Prints the routes that Spring finds in compiled classes: java -cp CLASSES:JARS SpringTruth.java CLASSES */
public class SpringTruth {
    public static void main(String[] arguments) throws Exception {
        var context = new StaticWebApplicationContext();
        Path classes = Path.of(arguments[0]);
        for (Path each : Files.walk(classes).filter(it -> it.toString().endsWith(".class")).toList()) {
            String name = classes.relativize(each).toString().replace(".class", "").replace('/', '.');
            Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            if (AnnotatedElementUtils.hasAnnotation(type, Controller.class)) {
                context.registerPrototype(name, type);
            }
        }
        context.refresh();
        var mapping = new RequestMappingHandlerMapping();
        mapping.setApplicationContext(context);
        mapping.afterPropertiesSet();
        List<String> rows = new ArrayList<>();
        mapping.getHandlerMethods().forEach((info, handler) -> {
            Object method = info.getMethodsCondition().getMethods().stream().map(Enum::name).findFirst().orElse("GET");
            for (String pattern : info.getPatternValues()) {
                rows.add("{\"request\": \"%s %s\", \"path\": \"%s.java\", \"name\": \"%s\"}".formatted(
                        method, pattern.replaceAll("\\{[^}]*}", "7"),
                        handler.getBeanType().getName().replace('.', '/'), handler.getMethod().getName()));
            }
        });
        System.out.println("{\"routes\": " + rows + "}");
    }
}
